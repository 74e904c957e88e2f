"""A run can move to another document. Its earlier frames and events keep their earlier names."""

from bisect import bisect_right
from dataclasses import replace

from sqlmodel import Session, col, select

from graphwright.language.branching.shape import renamed_place
from graphwright.language.plan import GraphPlan
from graphwright.language.renames import Renaming
from graphwright.language.saved_test import Rename
from graphwright.runs.event_types import RunMoved
from graphwright.runs.tables import EventRow
from graphwright.runtime import keys
from graphwright.runtime.frame import Frame
from graphwright_nodes.core.branches import Branch
from graphwright_nodes.kit import Json


class ScopeNames:
    """A `Renaming` for the nodes and fields of one scope."""

    def __init__(self, renaming: Renaming, scope: str) -> None:
        self._renaming, self._earlier_path = renaming, keys.scope_path(scope)
        self.path = renaming.node(self._earlier_path) if renaming and scope else self._earlier_path

    def node(self, id: str) -> str:
        if not self._renaming:
            return id
        return self._renaming.node(f"{self._earlier_path}/{id}".lstrip("/")).rpartition("/")[2]

    def writes(self, writes: Json) -> list[list[Json]]:
        names = self._renaming.fields([write[0] for write in writes], self.path) if self._renaming else {}
        return [[names.get(name) or name, *rest] for name, *rest in writes]

    def frame(self, frame: Frame) -> Frame:
        if not self._renaming:
            return frame
        return replace(
            frame,
            values=self._renaming.values(frame.values, self.path),
            next=sorted(map(self.node, frame.next)),
            arrivals={
                self.node(join): [[self.node(id), port] for id, port in edges]
                for join, edges in frame.arrivals.items()
            },
            log=frame.log and self.writes(frame.log),
            branches={id: self._branch(branch) for id, branch in frame.branches.items()},
            visited={self.node(id): step for id, step in frame.visited.items()},
        ).with_part_writes(
            lambda _, writes: [[*write[:3], self.node(write[3])] for write in self.writes(writes)]
        )

    def _branch(self, branch: Branch) -> Branch:
        """Its path keeps the earlier first nodes, so that a rename changes no order."""
        return {
            **branch,
            "place": self._place(branch["place"]),
            "edges": [
                [source and self.node(source), port, self.node(to)] for source, port, to in branch["edges"]
            ],
            "path": [[self._place(place), turn] for place, turn in branch["path"]],
        }

    def _place(self, place: str) -> str:
        return renamed_place(place, self.node)


class Editions:
    """Translates from any moment of a run to `plan`. Give `present` if that isn't the run's present plan."""

    def __init__(self, session: Session, run: str, plan: GraphPlan, present: GraphPlan | None = None) -> None:
        query = select(EventRow.seq, EventRow.data).where(EventRow.run == run, EventRow.type == RunMoved.type)
        moves = session.exec(query.order_by(col(EventRow.seq))).all()
        lists = [[Rename(**entry) for entry in data["renames"]] for _, data in moves]
        self.plan, self._seqs = plan, [seq for seq, _ in moves]
        self._renamings = [
            Renaming(renames, plan) for renames in [*lists, (present or plan).document.renames]
        ]

    def renaming(self, seq: int) -> Renaming:
        return self._renamings[bisect_right(self._seqs, seq)]

    def names(self, seq: int, scope: str) -> ScopeNames:
        return ScopeNames(self.renaming(seq), scope)
