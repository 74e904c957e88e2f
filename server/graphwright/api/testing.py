"""Runs that are saved as a workflow's tests."""

from typing import Any

from pydantic import Field

from graphwright.api.placing import RunId
from graphwright.api.shapes import Body, ById, Page, blueprint, use
from graphwright.language.saved_test import TestName
from graphwright.saved_tests import suite
from graphwright.saved_tests.coverage import Unreached
from graphwright.saved_tests.suite import SavedTests

routes = blueprint("tests")


class ByTest(ById):
    test: str


class NamedTest(Body):
    name: TestName


class NewTest(NamedTest):
    run: RunId


class TestedDocument(Body):
    document: dict[str, Any] | None = Field(None, description="Without it, the saved draft.")


class TestOrder(TestedDocument):
    only: list[str] | None = Field(None, description="The ids of the tests to run. Without it, all.")


class Acceptance(TestedDocument):
    shown: str | None = Field(
        None,
        description="The `shown` of the result that you saw. Without it, that of the test's last replay.",
    )


class TestPage(Page[suite.TestSummary]):
    pass


class TestResultPage(Page[suite.TestResult]):
    unreached: list[Unreached]


@routes.get("/workflows/<id>/tests", responses={200: TestPage})
def list_tests(path: ById) -> TestPage:
    """A workflow's tests, the oldest first"""
    return TestPage(items=use(SavedTests).summaries(path.id), next=None)


@routes.post("/workflows/<id>/tests", responses={201: suite.TestSummary})
def save_test(path: ById, body: NewTest) -> tuple[suite.TestSummary, int]:
    """Save one of the workflow's runs as a test"""
    return use(SavedTests).save(path.id, body.run, body.name), 201


@routes.post("/workflows/<id>/tests/run", responses={200: TestResultPage})
def run_tests(path: ById, body: TestOrder) -> TestResultPage:
    """Replay the tests; nothing is called, and no run is stored"""
    results, unreached = use(SavedTests).run(path.id, body.document, body.only)
    return TestResultPage(items=results, next=None, unreached=unreached)


@routes.put("/workflows/<id>/tests/<test>", responses={200: suite.TestSummary})
def rename_test(path: ByTest, body: NamedTest) -> suite.TestSummary:
    """Rename a test"""
    return use(SavedTests).rename(path.id, path.test, body.name)


@routes.post("/workflows/<id>/tests/<test>/accept", responses={200: suite.TestSummary})
def accept_test(path: ByTest, body: Acceptance) -> suite.TestSummary:
    """Make a test expect what a replay showed"""
    return use(SavedTests).accept(path.id, path.test, body.document, body.shown)


@routes.delete("/workflows/<id>/tests/<test>", responses={204: None})
def delete_test(path: ByTest) -> tuple[str, int]:
    """Delete a test"""
    use(SavedTests).delete(path.id, path.test)
    return "", 204
