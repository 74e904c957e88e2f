"""Starts a child. The server runs this file with a scratch folder, the project's folder and its paths."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("The project's .venv needs Python 3.10 or later.")

if __name__ == "__main__":
    # Python puts this file's folder first, where our modules would hide the project's.
    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]

    from pathlib import Path
    from types import ModuleType

    # The folder above the package may be the server's site-packages, so it stays off the import path.
    package = sys.modules["graphwright_nodes"] = ModuleType("graphwright_nodes")
    package.__path__ = [str(Path(__file__).parent.parent)]

    from graphwright_nodes.project.child import serve

    scratch, folder, *paths = sys.argv[1:]
    del sys.argv[1:]
    serve(Path(scratch), folder, paths)
