"""A project folder that tests write modules into."""

import textwrap
from pathlib import Path
from uuid import uuid4


class ProjectFolder:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)

    def write(self, name, source):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(source).lstrip("\n"), encoding="utf-8")
        return file

    def module(self, source):
        """The name of a new module, which no other test uses."""
        return self.write(f"m_{uuid4().hex[:8]}.py", source).stem
