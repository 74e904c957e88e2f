import pytest

from graphwright.language.checks import check
from tests.support.documents import workflow


def diagnostics(lines):
    nodes = {"code": {"code": {"source": f"{lines}\ndef run(state):\n    pass"}}}
    return check(workflow("START -> code -> END", nodes=nodes)).diagnostics


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("import json, numpy as np", "Line 1 imports `numpy`. The sandbox has only the standard library."),
        ("\nfrom socket import socket", "Line 2 imports `socket`. The sandbox has only the standard modules"),
        ("from urllib import parse, request", "`urllib.request`"),
        ("import logging.handlers", "`logging.handlers`"),
        ("def later():\n    import subprocess\n    import subprocess", "Line 2 imports `subprocess`"),
        ("import statistic", "Did you mean `statistics`?"),
        ("from . import helpers", "`.`"),
        ("try:\n    import yaml\nexcept KeyError:\n    pass", "`yaml`"),
        ("try:\n    import ujson\nexcept ImportError:\n    import orjson", "`orjson`"),
    ],
)
def test_a_missing_module_is_an_error_at_the_code(lines, words):
    [found] = diagnostics(lines)
    assert (found.code, found.severity, found.setting) == ("bad-expression", "error", ["config", "source"])
    assert words in found.message


@pytest.mark.parametrize(
    "lines",
    [
        "import os.path, urllib, xml.etree.ElementTree as ET",
        "from xml.etree import ElementTree\nfrom urllib.parse import quote\nfrom math import *",
        "try:\n    import ujson as json\nexcept (OSError, ImportError):\n    import json",
        "import typing\nif typing.TYPE_CHECKING:\n    import pandas",
    ],
)
def test_an_import_that_works_or_has_a_fallback_is_no_error(lines):
    assert diagnostics(lines) == []
