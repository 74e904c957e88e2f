"""A project folder that tests write modules into."""

import os
import textwrap
from pathlib import Path
from uuid import uuid4

from graphwright.team_code import Project
from tests.support.documents import workflow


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

    def code(self):
        """A `Project` to share. pytest names each test in `os.environ`, which would replace its child."""
        return Project(self.path, environment=dict(os.environ))


def calling(function, state=None, *, output="result", policies=None, **inputs):
    """A workflow with one `python` node, `call`. `inputs` are its expressions."""
    node = {"python": {"function": function, "inputs": inputs, "output": output}, **(policies or {})}
    return workflow("START -> call -> END", state={"result": "any", **(state or {})}, nodes={"call": node})
