"""`graphwright test`: replays the tests of files, with no server, data folder or network."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import click

from graphwright.cli.files import describe, open_project, printable
from graphwright.cli.folders import check_path, is_one_file, workflow_files
from graphwright.language.plan import GraphPlan
from graphwright.runs.reducing import ProjectSandbox
from graphwright.runtime.program import Program
from graphwright.sandbox import Sandbox
from graphwright.saved_tests.coverage import Coverage
from graphwright.saved_tests.difference import Difference
from graphwright.saved_tests.results import ReplayResult, run_test
from graphwright.settings import Settings
from graphwright_nodes.kit import Json

_MAX_VALUE_LENGTH = 2000
_MOST_DIFFERENCES = 10
_HOW_TO_ADD = "Save a run as a test, and export the workflow with its tests (in the API, `tests=true`)."


class CannotTest(click.ClickException):
    exit_code = 2


@dataclass
class _Suite:
    """A file's results, or why it has none."""

    name: str
    file: str
    results: list[ReplayResult] = field(default_factory=list)
    error: str | None = None


def test_paths(paths: Sequence[Path], junit: Path | None, settings: Settings, *, coverage: bool) -> None:
    is_alone, sandbox = is_one_file(paths), ProjectSandbox(open_project(settings))
    suites = asyncio.run(_test_files(workflow_files(paths), sandbox, is_alone=is_alone, coverage=coverage))
    results = [result for suite in suites for result in suite.results]
    errors = [suite.error for suite in suites if suite.error]
    failed = sum(not result.passed for result in results)
    if results:
        click.echo(f"{len(results) - failed} passed, {failed} failed")
    if junit and suites:
        try:
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_bytes(_junit(suites))
        except OSError as error:
            raise CannotTest(f"--junit: {error}") from None
    if errors:
        raise CannotTest("\n".join(errors))
    if not results:
        lack = f"{paths[0]} holds no tests." if is_alone else "These files hold no tests."
        raise CannotTest(f"{lack} {_HOW_TO_ADD}")
    raise SystemExit(1 if failed else 0)


async def _test_files(files: list[Path], sandbox: Sandbox, *, is_alone: bool, coverage: bool) -> list[_Suite]:
    suites = []
    for path in files:
        name = printable(str(path))
        try:
            plan = _runnable_plan(path, files)
        except click.ClickException as error:
            suites.append(_Suite(name, name, error=printable(error.message)))
            continue
        if not is_alone:
            click.echo(name if plan.document.tests else f"{name} holds no tests.")
        if plan.document.tests:
            results = await _replay(Program(plan, sandbox), coverage=coverage)
            suites.append(_Suite(printable(plan.document.name), name, results))
    return suites


def _runnable_plan(path: Path, others: list[Path]) -> GraphPlan:
    checked = check_path(path, others)
    if checked.errors:
        raise click.ClickException("\n".join([f"{path} can't run.", *map(describe, checked.errors)]))
    return checked.plan


async def _replay(program: Program, *, coverage: bool) -> list[ReplayResult]:
    reached, results = Coverage(program.plan), []
    for test in program.plan.document.tests:
        result, comparison = await run_test(program, test)
        results.append(result)
        reached.add(comparison.reached)
        click.echo(f"{'passed' if result.passed else 'FAILED'}  {printable(test.name)}")
        for told in filter(None, [_describe(result.differences), _describe(result.notes, "Note: ")]):
            click.echo("\n".join(f"        {line}" for line in told.split("\n")))
    for gap in reached.unreached() if coverage else ():
        ports = " or ".join(f"`{port}`" for port in gap.ports or ())
        line = f"No test leaves `{gap.node}` by {ports}." if ports else f"No test reaches `{gap.node}`."
        click.echo(printable(line))
    return results


def _describe(differences: list[Difference], label: str = "") -> str:
    told = [label + _describe_difference(found) for found in differences[:_MOST_DIFFERENCES]]
    more = len(differences) - len(told)
    return "\n".join([*told, *[f"And {more:,} more."] * (more > 0)])


def _describe_difference(difference: Difference) -> str:
    lines = [difference.message]
    if (difference.expected, difference.actual) != (None, None):
        expected, actual = _as_text(difference.expected), _as_text(difference.actual)
        # For long values, start just before the first difference.
        pairs = enumerate(zip(expected, actual, strict=False))
        same = next((n for n, (a, b) in pairs if a != b), min(len(expected), len(actual)))
        start = max(0, same - 80) if max(len(expected), len(actual)) > _MAX_VALUE_LENGTH else 0
        lines += [f"  expected: {_cut(expected, start)}", f"  actual:   {_cut(actual, start)}"]
    return printable("\n".join(lines))


def _as_text(value: Json) -> str:
    return "nothing" if value is None else json.dumps(value, ensure_ascii=False)


def _cut(text: str, start: int) -> str:
    end = start + _MAX_VALUE_LENGTH
    return "…" * (start > 0) + text[start:end] + "…" * (len(text) > end)


def _totals(suites: list[_Suite]) -> dict[str, str]:
    results = [result for suite in suites for result in suite.results]
    errors = sum(bool(suite.error) for suite in suites)
    return {
        "name": suites[0].name if len(suites) == 1 else "Graphwright",
        "tests": str(len(results) + errors),
        "failures": str(sum(not result.passed for result in results)),
        "errors": str(errors),
        "time": f"{sum(result.duration_ms for result in results) / 1000:.3f}",
    }


def _junit(suites: list[_Suite]) -> bytes:
    root = Element("testsuites", _totals(suites))
    for suite in suites:
        element = SubElement(root, "testsuite", _totals([suite]), file=suite.file)
        if suite.error:
            case = SubElement(element, "testcase", name=suite.file, classname=suite.name)
            SubElement(case, "error", message=suite.error)
        for result in suite.results:
            name, seconds = printable(result.name), f"{result.duration_ms / 1000:.3f}"
            case = SubElement(element, "testcase", name=name, classname=suite.name, time=seconds)
            if found := result.difference:
                failure = SubElement(case, "failure", type=found.kind, message=printable(found.message))
                failure.text = _describe(result.differences)
            if result.notes:
                SubElement(case, "system-out").text = _describe(result.notes, "Note: ")
    indent(root)
    report: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return report + b"\n"
