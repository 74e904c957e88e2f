"""How a node's function ends: it returns a Command with its writes and the nodes that come next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from graphwright.export.text import dict_of
from graphwright.language.plan import NodePlan
from graphwright_nodes.kit import Write, Writes

if TYPE_CHECKING:
    from graphwright.export.graph import GraphWriter


class Leaving:
    def __init__(self, graph: "GraphWriter", node: NodePlan) -> None:
        self._graph, self._node, self._state = graph, node, graph.state
        self._expiry_fails = "expired" in node.ports and not graph.plan.targets(node.id, "expired")

    def statement(
        self, writes: Sequence[Write | Writes], port: str, chosen: str | None, several: bool
    ) -> str:
        graph, id = self._graph, self._node.id
        # A join forgets its arrivals when it goes on.
        forgets = id in graph.tracked_joins and not graph.runs_branches
        notes = [Write(graph.arrivals_key(id), "Overwrite([])")] if forgets else []
        if chosen is None:
            if port == "expired" and self._expiry_fails:
                return "return unexpired('expired')"
            goto = _one_or_all(graph.targets(id, port))
            notes += [Write(key, repr(edges)) for key, edges in graph.notes(id, port).items()]
        else:
            taken = f"unexpired({chosen})" if self._expiry_fails else chosen
            routes = {port: graph.targets(id, port) for port in self._node.ports}
            if several:
                graph.forks = True
                goto = f"for_ports({taken}, {dict_of((p, _listed(to)) for p, to in routes.items())})"
            else:
                goto = f"{dict_of((p, _one_or_all(to)) for p, to in routes.items())}[{taken}]"
            tables: dict[str, dict[str, list[str]]] = {}
            for each in routes:
                for key, edges in graph.notes(id, each).items():
                    tables.setdefault(key, {})[each] = edges
            ports = chosen if several else f"[{chosen}]"
            notes += [Write(key, f"for_ports({ports}, {table})") for key, table in tables.items()]
        update = self._update([*writes, *notes])
        return f"return Command({f'update={update}, ' if update else ''}goto={goto})"

    def entry(self, write: Write) -> tuple[str, str]:
        name, source, overwrite = write
        needs_mark = overwrite and self._state.has_reducer(name)
        return self._state.keys.get(name, name), f"Overwrite({source})" if needs_mark else source

    def _update(self, writes: Sequence[Write | Writes]) -> str:
        """A dict where that serves. Only a list of pairs can write one field twice."""
        writes = [write for write in writes if isinstance(write, Write) or write.fields]
        names = [name for w in writes for name in ([w.field] if isinstance(w, Write) else w.fields)]
        as_pairs = len(set(names)) < len(names) or any(isinstance(w, Writes) and w.ordered for w in writes)
        parts = []
        for write in writes:
            if isinstance(write, Write):
                key, source = self.entry(write)
                parts.append(f"({key!r}, {source})" if as_pairs else f"{key!r}: {source}")
                continue
            source = self._state.renamed(write.source, write.fields, pairs=write.ordered)
            if write.overwrite and any(map(self._state.has_reducer, write.fields)):
                source = f"{{k: Overwrite(v) for k, v in {source}.items()}}"
            parts.append(
                f"*{source}" if write.ordered else f"*{source}.items()" if as_pairs else f"**{source}"
            )
        if not parts or (len(parts) == 1 and parts[0].startswith("*")):
            return "".join(parts).lstrip("*")
        return _listed(parts) if as_pairs else f"{{{', '.join(parts)}}}"


def _listed(sources: list[str]) -> str:
    return f"[{', '.join(sources)}]"


def _one_or_all(targets: list[str]) -> str:
    return targets[0] if len(targets) == 1 else _listed(targets)
