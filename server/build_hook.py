"""The build hook that puts the sandbox's Python and the editor into the wheel."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        command = [sys.executable, "-m", "graphwright.interpreter.build"]
        subprocess.run(command, cwd=Path(self.root, "server"), check=True)
        if version != "editable":  # In a checkout, make builds the editor when it has changed.
            self._build_editor()

    def _build_editor(self) -> None:
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Graphwright's editor needs Node.js 20.19 or later, with npm.")
        web = Path(self.root, "web")
        if not (web / "node_modules").exists():
            subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
