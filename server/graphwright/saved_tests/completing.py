"""Fills in what a recording lacks, by replaying it on the workflow that its run used."""

from graphwright.language.plan import GraphPlan
from graphwright.language.saved_test import SavedTest
from graphwright.runtime.program import Program
from graphwright.saved_tests.comparison import Comparison
from graphwright.saved_tests.coverage import graphs_of
from graphwright.saved_tests.results import run_test


def can_replay(plan: GraphPlan) -> bool:
    """False if a node's package has been removed since the run."""
    return all(node.is_understood for _, graph in graphs_of(plan) for node in graph.listed)


def _in_replayed_order(comparison: Comparison) -> SavedTest:
    """A resume can put one branch a step behind another, and a replay goes straight."""
    test, expected = comparison.replay.test, comparison.replay.expected
    if any(step.status != "stopped" and at not in comparison.all_visits for at, step in expected.items()):
        return test
    return test.model_copy(update={"steps": [expected[at] for at in comparison.all_visits if at in expected]})


async def completed_test(program: Program, test: SavedTest) -> SavedTest:
    """Gives `test` itself if it doesn't pass, since the program then isn't the one that it describes."""
    result, comparison = await run_test(program, test)
    if not result.passed and any(step.turn for step in test.steps):
        result, comparison = await run_test(program, _in_replayed_order(comparison))
    if not result.passed:
        return test
    steps = []
    for address, step in comparison.replay.expected.items():
        calls = {**{call.key: call for call in step.calls}, **comparison.calls.unchecked.get(address, {})}
        steps.append(step.model_copy(update={"calls": [call for call in calls.values() if call]}))
    return comparison.replay.test.model_copy(update={"steps": steps, "complete": True})
