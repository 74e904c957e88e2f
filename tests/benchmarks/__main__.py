"""`python -m tests.benchmarks [NAME ...]` prints the table in docs/performance.md, which has the method."""

import importlib
import sys

from tests.benchmarks.figures import Figure

NAMES = (
    "steps",
    "branches",
    "disk",
    "files",
    "models",
    "footprint",
    "workers",
    "checker",
    "search",
    "editor",
)

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark `{unknown.pop()}`. There are: {', '.join(NAMES)}.")
    print(Figure.HEAD)
    for name in sys.argv[1:] or NAMES:
        for figure in importlib.import_module(f"tests.benchmarks.{name}").measure():
            print(figure, flush=True)
