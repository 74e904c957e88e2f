import json
import random
import re

import pytest
import yaml

from graphwright.examples import gallery
from graphwright.language.document import BadDocument
from graphwright.language.spelling import read_spelled, write_yaml
from graphwright_nodes.core.errors import TooLarge

WORDS = re.split(
    r"\s+",
    r"""no No on OFF y n yes true null Null ~ 1.10 1e3 1E-3 0o7 007 0x1F 0b1 1_000 12:30 1:2:3.5 +1 -0 .5 1.
    .inf .NaN 2024-01-02 2024-01-02T03:04:05Z = << - -- --- ... ? : # ! !!str & &a *a | > % @ ` ' " \ , [ ]
    {{ }} word default 金额 é 😀 a:b a#b""",
)
SPACES = ["", " ", "  ", "\t", "\n", "\n", "\n\n", " \n", "\n ", "\n\t", "\r\n", "\r", ": ", " #", "\n---\n"]
ODD = "\0\x07\x0b\x0c\x1b\x1c\x7f\x85\x9f\xa0\u2028\u2029\u200b\u202e\u3000\ufeff\ufffd\ufffe\uffff\U0010ffff"
NUMBERS = [
    0,
    1,
    1.0,
    -0.0,
    0.1,
    1e16,
    1e-7,
    1.5e300,
    5e-324,
    2**53 + 1,
    2**64 - 1,
    -(2**63),
    True,
    False,
    None,
]


def any_text(chance):
    kinds = [WORDS, SPACES, *[ODD] * (chance.random() < 0.2)]
    text = "".join(chance.choice(chance.choice(kinds)) for _ in range(chance.choice([1, 1, 2, 3, 8])))
    return text * 60 if chance.random() < 0.02 else text


def any_value(chance, depth):
    match chance.randrange(5 if depth else 3):
        case 0:
            return chance.choice(NUMBERS)
        case 3:
            return [any_value(chance, depth - 1) for _ in range(chance.randrange(4))]
        case 4:
            return {any_text(chance): any_value(chance, depth - 1) for _ in range(chance.randrange(4))}
    return any_text(chance)


def read(text):
    return read_spelled(text.encode(), ".yaml").value


def assert_round_trip(value):
    text = write_yaml(value)
    # As JSON, 1.0 differs from 1 and from true, and the order of keys counts.
    expected = json.dumps(value)
    assert json.dumps(read(text)) == expected, text
    assert json.dumps(read(text.replace("\n", "\r\n"))) == expected, text
    assert json.dumps(yaml.safe_load(text)) == expected, text


@pytest.mark.parametrize("seed", range(3))
def test_the_round_trip_changes_no_value_for_us_or_for_a_plain_loader(seed):
    chance = random.Random(seed)
    for _ in range(300):
        assert_round_trip({"a": any_value(chance, 4), any_text(chance): any_text(chance)})


def test_each_tricky_value_and_each_example_survives():
    assert_round_trip(
        {"alone": [*WORDS, *SPACES, *ODD, *NUMBERS], "keys": dict.fromkeys([*WORDS, *SPACES, *ODD])}
    )
    for document in gallery().values():
        assert_round_trip(document)


@pytest.mark.parametrize("between", ["\n", " \n", "\n\t", "\r\n", "\x85\n", "\n\n  "])
def test_one_word_of_a_prompt_is_one_line(between):
    def lines(word):
        prompt = between.join(["You are kind.", f"Be {word}. " + "And so on. " * 30, "{{ question }}"])
        return write_yaml({"prompt": prompt}).split("\n")

    [changed] = [new for old, new in zip(lines("brief"), lines("thorough"), strict=True) if old != new]
    assert "kind" not in changed and "question" not in changed


def test_code_is_a_block_and_a_position_is_one_line():
    node = {"code": "if a:\n\treturn 1 \n", "position": [8, -16.5], "when": "no", "text": "{{ a['b'] }}"}
    assert write_yaml({"nodes": [node]}) == (
        "nodes:\n  - code: |\n      if a:\n      \treturn 1 \n"
        '    position: [8, -16.5]\n    when: "no"\n    text: "{{ a[\'b\'] }}"\n'
    )


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *[
            (text, text)
            for text in ["no", "on", "12:30", "2024-01-02", "01234", "1.2.3", "Hi {{ x }}", "a#b"]
        ],
        ("0.70", 0.7),
        ("1.0e+3", 1000.0),
        ("True", True),
        ("~", None),
        ("", None),
        ("!!str 1", "1"),
        ("one # a comment", "one"),
        ("[&a {on: 1}, *a]", [{"on": 1}, {"on": 1}]),
        ("1\n---\n", 1),
    ],
)
def test_typed_yaml_gives_what_was_meant(typed, meant):
    assert json.dumps(read(f"---\nvalue: {typed}\n")) == json.dumps({"value": meant})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_file_is_read_as_editors_save_it(encoding):
    data = "# Mine\r\nname: Café 金额\r\ntext: |\r\n  a\r\n  b\r\n".encode(encoding)
    assert read_spelled(data).value == {"name": "Café 金额", "text": "a\nb\n"}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("format: 1", "'format' stands twice"),
        ("\tname: A", "not tabs"),
        ("name: !!python/object/apply:os.getcwd []", "tag"),
        ("name:\xa0A\nnodes: []", "no-break space"),
        ("name: !important", "tag"),
        ("--- {name: A}", "second document"),
        ("1: A", "key must be text"),
        ("[a]: A", "key must be text"),
        ("name: {{ x }}", "{{ in quotes"),
        ("name: {{ x }} and {{ y }}", "{{ in quotes"),
        ("name: {{ x['a'] }}", "{{ in quotes"),
        ("name: Note: this", "`: ` in quotes"),
        ("name: Order #12", "` #` in quotes"),
        ("name: #fff", "` #` in quotes"),
        ("name: *bold", "no anchor"),
        ("name: &a [*a]", "no anchor"),
        ("<<: {name: A}", "merges nothing"),
        ("name: 'A\n\n", "quoted scalar from line 2"),
        ("name: a\x85b", "\\u0085"),
        ('name: "\\ud800"', "escape"),
        *[(f"name: {number}", "write this number") for number in ("1e3", "0o7", "1_000", ".inf", "1.0e+999")],
        ("name: " + "9" * 5000, "64 bits"),
        ("default: {paid: no}", "true or false"),
        ("name: " + "[" * 100_000, "nest"),
        ("name: " + "[" * 100 + "]" * 100, "100 deep"),
        ("a0: [&a0 x, " + ", ".join(f"&a{n + 1} [*a{n}, *a{n}]" for n in range(60)) + "]", "Aliases"),
        ("max_steps: many", "max_steps: "),
        ("nodes: [{type: set}]", "nodes[0].id: this is required"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_a_mistake_is_named_with_its_line(typed, cause):
    with pytest.raises((BadDocument, TooLarge)) as refusal:
        read_spelled(f"format: 1\n{typed}".encode()).document()
    assert cause in str(refusal.value)
    assert "line 2" in str(refusal.value)
