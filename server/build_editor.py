"""The build hook that puts the editor into the wheel."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EditorHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # In a checkout, make builds the editor when it has changed.
            return
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building Graphwright's editor needs Node.js 20.19 or later, with npm.")
        web = Path(self.root, "web")
        if not (web / "node_modules").exists():
            subprocess.run([npm, "ci", "--no-audit", "--no-fund"], cwd=web, check=True)
        subprocess.run([npm, "run", "build"], cwd=web, check=True)
