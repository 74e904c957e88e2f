import datetime
import json
import math
import re

import pytest

from graphwright_nodes.kit import NodeError

STATE = {
    "text": "Ünï code, 你好",
    "numbers": [3, 0, 2],
    "scores": {"a": 1, "b": 5},
    "people": [{"name": "Bo", "tags": ["x", "y"]}, {"name": "al", "tags": []}],
    "list": "a field that hides a built-in",
}

EVERYDAY = [
    "next(n for n in numbers if n < 3)",
    "next((n for n in numbers if n > 9), None)",
    "next(6 // n for n in numbers)",
    "any(6 // n for n in numbers)",
    "all(n > 5 and 1 // 0 for n in numbers)",
    "any(tag == 'y' for p in people for tag in p['tags'] if tag)",
    "next(t for p in people for t in p['tags'])",
    "next(iter(scores))",
    "next(reversed(numbers))",
    "next(filter(None, numbers))",
    "max(scores, key=scores.get)",
    "sorted((p['name'] for p in people), key=str.lower)",
    "[*map(str.strip, text.split(','))]",
    "', '.join(str(n) for n in numbers)",
    "sum(n * n for n in numbers) / len(numbers)",
    "dict((k, v * 2) for k, v in scores.items())",
    "sorted(set(n % 2 for n in numbers))",
    "{**scores, 'c': 0} | {'d': 1}",
    "dict(zip('ab', numbers))",
    "range(3)",
    "scores.keys()",
    "scores.items()",
    "enumerate(numbers, 1)",
    "(1, 2)",
    "numbers[::-1]",
    "text.upper().title()[:5]",
    "f'{numbers[0]:03d} {2 / 3:.1%} {1234567.891:,.2f} {text!r}'",
    "'{} and {name}'.format(1, name='x') + '%5.1f' % 2.25",
    "round(2.675, 2), round(2.5), -7 // 2, -7 % 2, 2 ** 10, divmod(7, 2)",
    "re.findall(r'\\w+', text)",
    "re.sub(r'(\\w) (\\w)', r'\\2\\1', text)",
    "re.search('(?i)CODE', text).group(0)",
    "json.loads(json.dumps(people, sort_keys=True, indent=2))",
    "json.dumps(text)",
    "math.ceil(math.sqrt(10)) + math.floor(math.pi)",
    "(datetime.date(2026, 1, 31) + datetime.timedelta(days=30)).isoformat()",
    "datetime.datetime.fromisoformat('2026-03-01T10:00:00').strftime('%d %B %Y')",
    "isinstance(numbers[0], (int, float)) and type(text).__name__",
    "(size := len(text)) > 3 and size",
    "list.upper()",
]


@pytest.fixture
def evaluate(parts):
    return lambda source, want="value": parts.loop.run(parts.sandbox.evaluate(source, STATE, want))


@pytest.mark.parametrize("source", EVERYDAY)
def test_an_everyday_expression_gives_what_cpython_gives(evaluate, source):
    expected = eval(source, {"json": json, "re": re, "math": math, "datetime": datetime, **STATE})
    assert json.dumps(evaluate(source)) == json.dumps(expected, default=list)


@pytest.mark.parametrize(
    ("source", "code", "type"),
    [
        ("numbers[9]", "expression-error", "IndexError"),
        ("1 << 2 * 10**9", "expression-error", "MemoryError"),
        ("['a' * 10**6] * 10**4", "expression-error", "MemoryError"),
        ("sum(1 for a in range(10**4) for b in range(10**6) if a < 0)", "expression-error", "TimeoutError"),
        ("open('README.md').read()", "expression-error", "PermissionError"),
        ("'a' * 11 * 2**20", "too-large", "NodeError"),
        ("{1, 2}", "bad-write", "TypeError"),
        ("[datetime.date.today()]", "bad-write", "TypeError"),
    ],
)
def test_a_fault_or_a_tripped_cap_fails_that_expression_alone(evaluate, source, code, type):
    with pytest.raises(NodeError) as failure:
        evaluate(source)
    assert (failure.value.code, failure.value.type) == (code, type)
    assert evaluate("1 + 1") == 2


def test_an_expression_cannot_change_the_state(evaluate):
    evaluate("numbers.append(9)")
    assert evaluate("numbers") == STATE["numbers"] == [3, 0, 2]


def test_a_condition_may_be_any_object(evaluate):
    assert evaluate("re.search('code', text)", "truth") is True
    assert evaluate("set()", "truth") is False


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ None }}|{{ True }}|{{ [text[-2:]] }}|{{ 1.0 }}", '|true|["你好"]|1.0'),
        ("{{ {'a': {'b': '}}'}} }}", '{"a": {"b": "}}"}}'),
        ('{"n": {{ numbers[0] }}}', '{"n": 3}'),
        ("{{ '{{ text }}' }}", "{{ text }}"),
        ("{{ datetime.date(2026, 1, 2) }}", "2026-01-02"),
    ],
)
def test_a_template(parts, template, text):
    assert parts.loop.run(parts.sandbox.render(template, STATE, None)) == text


def test_a_code_error_names_the_line_as_it_was_typed_and_keeps_what_was_printed(call):
    source = '# Note\n\n\ndef run(state):\n  """Two\n  lines"""\n  print("so far", _run.id)\n\n  1 // 0'
    printed = []
    with pytest.raises(NodeError, match="line 9: ZeroDivisionError"):
        call(source, printed=printed.append)
    assert printed == ["so far r\n"]


@pytest.mark.parametrize(
    "line",
    ["import socket", "import subprocess", "import os; os.environ['HOME']", "import os; os.listdir('/')"],
)
def test_code_reaches_nothing_outside(call, line):
    with pytest.raises(NodeError) as failure:
        call(f"def run(state):\n    {line}")
    assert failure.value.code == "code-error"


@pytest.mark.parametrize("source", ["datetime.datetime.now().year", "sum(1 for _ in range(10**9) if False)"])
def test_a_reducer_has_no_clock_and_little_time(parts, source):
    with pytest.raises(NodeError) as failure:
        parts.sandbox.reduce(source, 1, 2)
    assert failure.value.code == "bad-write"
