"""Adds copied nodes, or a whole workflow, to a graph."""

import json
from collections.abc import Iterator
from typing import Any, Literal

from graphwright.language.change import Change
from graphwright.language.checks.diagnostic import Diagnostic
from graphwright.language.checks.edges import listed
from graphwright.language.copies import is_same_workflow
from graphwright.language.document import parse_document
from graphwright.language.edits.draft import Draft, Edit, edge, set_edges
from graphwright.language.edits.group import has_loop
from graphwright.language.names import is_end, unused
from graphwright.language.plan import GraphPlan
from graphwright.language.planner import Planner
from graphwright_nodes.kit import StateField
from graphwright_nodes.kit.graph import END, START


class Paste(Edit):
    kind: Literal["paste"]
    # A workflow file, with its nodes where they should appear.
    document: dict[str, Any]

    def apply(self, draft: Draft) -> Iterator[Change]:
        copy = Planner(draft.lookup).plan(parse_document({"format": 1, **self.document}))
        is_whole = START in copy.routes
        yield from self._add_nodes(draft, copy)
        used = {name for node in copy.listed for name in (*node.all_reads, *node.writes)}
        is_unsure = not all(node.is_understood for _, node in copy.inline_nodes())
        for name, field in copy.fields.items():
            if name in draft.plan.fields and name in used:
                yield from field_differences(name, field, draft.plan.fields[name], "The pasted nodes")
            elif name in used or is_whole or is_unsure:
                draft.state.setdefault(name, self.document["state"][name])
        if is_whole and not draft.site.at and not draft.plan.nodes:
            for key in ("input", "output", "budget"):
                if key in self.document and not draft.document.get(key):
                    draft.document[key] = self.document[key]
        elif is_whole and copy.document.budget not in (None, draft.checked.plan.document.budget):
            yield Change(code="workflow", message="The pasted workflow's budget is left behind.")
        yield from _keep_mode(draft, copy)
        if has_loop(copy.spec.edges) and (copy.spec.max_steps or 0) > draft.plan.max_steps:
            draft.graph["max_steps"] = copy.max_steps
        yield from self._add_workflows(draft, copy)

    def expects(self, problem: Diagnostic) -> bool:
        # Pasted nodes aren't wired in yet. But a field of one side may hide a built-in that the other needs.
        return problem.code != "bad-expression"

    def _add_nodes(self, draft: Draft, copy: GraphPlan) -> Iterator[Change]:
        plan, graph = draft.plan, draft.graph
        taken = {*plan.nodes, *(end for one in plan.spec.edges for end in (one.source, one.target))}
        ids = {START: START}
        for node in copy.listed:
            taken.add(id := unused(node.id, {*taken, *copy.nodes.keys() - {node.id}}))
            ids.setdefault(node.id, id)
            graph.setdefault("nodes", []).append({**self.document["nodes"][node.index], "id": id})
        for note in self.document.get("notes", []):
            notes = graph.setdefault("notes", [])
            notes.append({**note, "id": unused(note["id"], {other["id"] for other in notes})})

        added = [
            edge(ids[one.source], one.port, ids.get(one.target, one.target))
            for one in copy.spec.edges
            if one.source in ids and (one.target in ids or is_end(one.target))
        ]
        starts = [one.target for one in added if one.source == START and one.target != END]
        # An edge from Start straight to End only held the place of the first node.
        kept = [one for one in plan.spec.edges if not starts or one != edge(START, "out", END)]
        set_edges(draft.site, [*kept, *added])
        if starts and not plan.nodes:
            graph.pop("terminals", None)
        if starts and (others := [id for id in plan.targets(START, "out") if id != END]):
            message = (
                f"Start will also lead to {listed(starts)}, so the pasted nodes run beside {listed(others)}."
            )
            yield Change(code="wiring", message=message)

    def _add_workflows(self, draft: Draft, copy: GraphPlan) -> Iterator[Change]:
        """Brings the copies of saved workflows along, unless the graph already sees ones with those ids."""
        copies, todo, seen = self.document.get("workflows", {}), [copy], set()
        while todo:
            for _, node in todo.pop().inline_nodes():
                todo += [inner for inner in node.graphs if inner not in seen]
                seen.update(node.graphs)
                for id in [m.text for m in node.mentions if m.role == "workflow" and m.text in copies]:
                    here = draft.document.get("workflows", {}).get(id) or (draft.lookup and draft.lookup(id))
                    if not here:
                        draft.document.setdefault("workflows", {})[id] = copies[id]
                    elif not is_same_workflow(here, copies[id]):
                        message = (
                            f"The pasted nodes came with another version of “{here.get('name', id)}”. "
                            "They will run the one that is here."
                        )
                        yield Change(code="workflow", message=message)


def _keep_mode(draft: Draft, copy: GraphPlan) -> Iterator[Change]:
    """An empty workflow takes the mode that the pasted branches were drawn for."""
    graphs = [copy, *(node.inner for _, node in copy.inline_nodes() if node.nesting and node.nesting.graph)]
    if copy.is_independent == draft.plan.is_independent or not any(g and g.has_splits for g in graphs):
        return
    if not draft.checked.plan.nodes:
        draft.document["branches"] = copy.document.branches
        return
    message = (
        "The pasted nodes were drawn for lockstep. Here their branches are independent, and don't see "
        "each other's writes until they meet."
        if draft.plan.is_independent
        else "The pasted nodes were drawn for independent branches. Here they run in lockstep, so a node "
        "where uneven branches meet runs twice."
    )
    yield Change(code="workflow", message=message)


def field_differences(name: str, theirs: StateField, ours: StateField, who: str) -> Iterator[Change]:
    """For nodes that were made for one definition of a field, and get another."""
    before, after = _rules(theirs), _rules(ours)
    if keys := [key for key in before if before[key] != after[key]]:
        made_for, gets = (", ".join(f"{key} `{side[key]:.60}`" for key in keys) for side in (before, after))
        message = f"{who} were made for `{name}` with {made_for}. They will use this graph's, with {gets}."
        yield Change(code="field", message=message, field=name)


def _rules(field: StateField) -> dict[str, str]:
    rules = {
        "type": field.type,
        "reducer": field.combine
        if isinstance(field.combine, str)
        else next(iter(vars(field.combine).values())),
    }
    values = {
        "default": field.default,
        "schema": field.json_schema,
        "keep_last": field.keep_last,
        "nullable": field.nullable,
        "reset": field.reset,
    }
    texts = {key: json.dumps(value, ensure_ascii=False, sort_keys=True) for key, value in values.items()}
    return rules | {key: "none" if text == "null" else text for key, text in texts.items()}
