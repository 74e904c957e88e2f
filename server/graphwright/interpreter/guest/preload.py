"""Imports modules during the build. Afterwards there are no files, so no other module can be loaded."""

import encodings
import importlib
import pkgutil
import re
import sys
from contextlib import suppress
from pathlib import Path

from .modules import IMPORTABLE

# Imported from C or by a computed name, which a search of the source doesn't find.
_HIDDEN_IMPORTS = ("_pylong", "_strptime", "annotationlib", "xml.sax.expatreader")
# Library functions import these only to do I/O, or to run as a program.
_UNWANTED = re.compile(
    r"(_pyrepl|argparse|asyncio|doctest|ftplib|getopt|getpass|http\.(client|cookiejar)|importlib\.metadata"
    r"|multiprocessing|pdb|pydoc|socket|ssl|subprocess|tempfile|unittest|urllib\.request|webbrowser)\b"
)
_INNER_IMPORT = re.compile(r"^ +(?:from ([\w.]+) )?import ([\w., ]+)", re.MULTILINE)


def preload() -> None:
    for name in (*IMPORTABLE, *_HIDDEN_IMPORTS):
        importlib.import_module(name)
    for codec in pkgutil.iter_modules(encodings.__path__, "encodings."):
        _import_if_there(codec.name)
    searched: set[str] = set()
    while names := sorted(sys.modules.keys() - searched):
        searched.update(names)
        for name in names:
            if not _UNWANTED.match(name):
                _import_what_functions_import(name)
    for name in [*filter(_UNWANTED.match, sys.modules)]:
        del sys.modules[name]
    sys.path.clear()


def _import_what_functions_import(name: str) -> None:
    module = sys.modules[name]
    # Built-in and frozen modules have no source here.
    if not Path(file := getattr(module, "__file__", None) or "").is_file():
        return
    for owner, listed in _INNER_IMPORT.findall(Path(file).read_text(encoding="utf-8")):
        for words in filter(None, map(str.split, listed.split(","))):
            full_name = f"{owner.removesuffix('.')}.{words[0]}" if owner else words[0]
            _import_if_there(full_name, module.__package__)


def _import_if_there(name: str, package: str | None = None) -> None:
    """`name` may end in a function's name, or be a module for another system."""
    if not _UNWANTED.match(name):
        with suppress(ImportError):
            importlib.import_module(name, package)
