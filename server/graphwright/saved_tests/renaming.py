"""Gives a saved test the names that its fields and nodes have now."""

import re

from graphwright.language.plan import GraphPlan
from graphwright.language.renames import Renaming
from graphwright.language.saved_test import Failure, ForkPoint, RecordedCall, Resume, SavedTest, Step
from graphwright.runs.editions import ScopeNames
from graphwright.runtime.keys import TOP
from graphwright.saved_tests.fork_points import fork_frame, fork_point

# A message quotes names, paths and expressions.
_QUOTED = re.compile(r"`([^`]+)`")
_NAME = re.compile(r"""(?<![\w.'"])\w+""")


def with_current_names(test: SavedTest, plan: GraphPlan) -> SavedTest:
    if not (renaming := Renaming(test.renames, plan)):
        return test
    changes = {
        "renames": plan.document.renames,
        "input": renaming.values(test.input),
        "state": test.state and renaming.values(test.state),
        "output": renaming.values(test.output),
        "fork": test.fork and _fork(renaming, test.fork),
        "resumes": [_resume(renaming, resume) for resume in test.resumes],
        "error": test.error and _failure(renaming, test.error),
        "steps": [_step(renaming, step) for step in test.steps],
    }
    return test.model_copy(update=changes)


def _fork(renaming: Renaming, fork: ForkPoint) -> ForkPoint:
    return fork_point(ScopeNames(renaming, TOP).frame(fork_frame(fork, {})))


def _resume(renaming: Renaming, resume: Resume) -> Resume:
    scope = renaming.node(resume.scope)
    return Resume(
        scope=scope, values=renaming.values(resume.values, scope), kept=list(map(renaming.node, resume.kept))
    )


def _failure(renaming: Renaming, failure: Failure) -> Failure:
    node = failure.node and renaming.node(failure.node)
    scope = (node or "").rpartition("/")[0]

    def field(name: re.Match[str]) -> str:
        return renaming.fields([name[0]], scope)[name[0]] or name[0]

    message = _QUOTED.sub(lambda code: f"`{renaming.node(_NAME.sub(field, code[1]))}`", failure.message)
    return failure.model_copy(update={"node": node, "message": message})


def _step(renaming: Renaming, step: Step) -> Step:
    node = renaming.node(step.node)
    scope = node.rpartition("/")[0]
    changes = {
        "node": node,
        "writes": renaming.values(step.writes, scope),
        "edited": renaming.values(step.edited, scope),
        "kept": list(map(renaming.node, step.kept)),
        "error": step.error and _failure(renaming, step.error),
        "calls": [_call(renaming, call, scope, step) for call in step.calls],
    }
    return step.model_copy(update=changes)


def _call(renaming: Renaming, call: RecordedCall, scope: str, step: Step) -> RecordedCall:
    """Only an approval names fields: those that it shows, and those that were edited."""
    if call.kind != "answer":
        return call
    results = []
    for result in call.results:
        edits = result.reply.get("values") if isinstance(result.reply, dict) else None
        # An agent's approval edits a tool's arguments, and writes no field of that name.
        if edits and edits.keys() <= step.writes.keys():
            reply = {**result.reply, "values": renaming.values(edits, scope)}
            results.append(result.model_copy(update={"reply": reply}))
        else:
            results.append(result)
    request = dict(call.request)
    if "edit" in request and not request.get("tool"):
        request["edit"] = sorted(new or old for old, new in renaming.fields(request["edit"], scope).items())
        request |= {part: renaming.values(request.get(part, {}), scope) for part in ("schemas", "values")}
    return call.model_copy(update={"request": request, "results": results})
