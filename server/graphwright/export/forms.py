"""A workflow in each of the forms that it can be taken away in."""

import json
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from graphwright.errors import BadInput
from graphwright.export.ascii import to_ascii
from graphwright.export.mermaid import to_mermaid
from graphwright.export.module import file_stem, helpers_module, passages_file
from graphwright.export.python import to_python
from graphwright.language.checks import Checked, require_runnable
from graphwright.language.document import write_document
from graphwright.language.spelling import write_yaml
from graphwright_nodes.kit import Json, NotExportable

Form = Literal["json", "yaml", "python", "mermaid", "ascii", "passages", "helpers"]


class Export(BaseModel):
    text: str
    filename: str
    nodes: dict[str, tuple[int, int]] = Field({}, description="In Python, each node's first and last line.")
    passages: str | None = Field(None, description="The name of the passages file that the Python needs.")
    helpers: str | None = Field(None, description="The name of the helpers file that the Python needs.")


def export(
    checked: Checked, form: Form, passages_of: Callable[[str], list[Json]], *, split: bool = False
) -> Export:
    """`passages_of` gives all the passages of a knowledge base. `split` leaves the helpers out of Python."""
    document = checked.plan.document
    stem = file_stem(document)
    match form:
        case "json":
            return Export(text=write_document(checked.standalone), filename=f"{stem}.json")
        case "yaml":
            return Export(text=write_yaml(checked.standalone), filename=f"{stem}.yaml")
        case "mermaid":
            return Export(text=to_mermaid(checked.plan), filename=f"{stem}.mmd")
        case "ascii":
            return Export(text=to_ascii(checked.plan), filename=f"{stem}.txt")
    require_runnable(checked)
    try:
        python = to_python(checked.plan, split=split or form == "helpers")
    except NotExportable as error:
        raise BadInput("not-exportable", str(error)) from None
    helpers = python.helpers and f"{helpers_module(document)}.py"
    if form == "python":
        passages = passages_file(document) if python.knowledge else None
        return Export(
            text=python.text,
            filename=f"{python.stem}.py",
            nodes=python.lines,
            passages=passages,
            helpers=helpers,
        )
    if form == "helpers":
        assert python.helpers and helpers
        return Export(text=python.helpers, filename=helpers)
    found = {name: passages_of(name) for name in python.knowledge}
    return Export(
        text=json.dumps(found, indent=1, ensure_ascii=False) + "\n", filename=passages_file(document)
    )
