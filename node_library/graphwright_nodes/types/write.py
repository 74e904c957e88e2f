import asyncio
import sys
from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    Exporter,
    Expression,
    File,
    Files,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    Settings,
    StateField,
    Template,
    Write,
    setting,
    writes,
)
from graphwright_nodes.support import writing
from graphwright_nodes.support.loading import load
from graphwright_nodes.support.writing.formats import (
    UNKNOWN_ENDING,
    VERBATIM_WRITER,
    WRITERS,
    FileWriter,
    file_bytes,
    name_ending,
    written_name,
)


class WriteConfig(Settings):
    name: Template = setting(
        "File name",
        "Its ending gives the format: .csv, .xlsx, .json, .md, .html, .docx or .txt.",
        min_length=1,
    )
    content: Expression = setting(
        "Content", "Rows for a spreadsheet, Markdown for a document, any value for JSON."
    )
    output: Annotated[str, writes("file", "files")] = setting("Save the file to")
    verbatim: bool = setting(
        "Verbatim",
        "Write the text unchanged, with any ending. Formulas and scripts in it stay active.",
        default=False,
        advanced=True,
    )


class WriteFile(NodeType[WriteConfig]):
    """Make a file to download or to send on.

    The name's ending gives the format. `.csv` and `.xlsx` take rows: a list of objects, or a list of lists
    with the header first. Text that starts with `=` stays text. `.docx` and `.html` take Markdown, which
    becomes headings, lists and tables. `.md` and `.txt` take text, and `.json` any value. Content that the
    format can't hold is `unwritable`.
    """

    name = "write"
    title = "Write file"
    category = "Data"
    icon = "file-output"
    Config = WriteConfig
    export_helpers = tuple(
        f"{writing.__name__}.{module}" for module in dict([("for_export", ""), *WRITERS.values()])
    )
    starter: ClassVar[Mapping[str, Json]] = {"name": "", "content": "", "output": ""}
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        name = written_name(await context.render(config.name))
        content = await context.evaluate(config.content)

        async def work() -> File:
            data = await asyncio.to_thread(file_bytes, name, content, await self._load_writer(name))
            return await context.service(Files).save(name, data)

        request = {"name": name, "content": content} | ({"verbatim": True} if config.verbatim else {})
        return Outcome([Write(config.output, await context.outside("write", request, work))])

    async def _load_writer(self, name: str) -> FileWriter | None:
        if (found := self._writer_for(name)) is None:
            return None
        await load(module := f"{writing.__name__}.{found[0]}")
        writer: FileWriter = getattr(sys.modules[module], found[1])
        return writer

    def _writer_for(self, name: str) -> tuple[str, str] | None:
        return VERBATIM_WRITER if self.config.verbatim else WRITERS.get(name_ending(name))

    def _fixed_end(self) -> str | None:
        """The end of the name, if no `{{ }}` can change its ending."""
        _, slot, end = self.config.name.rpartition("}}")
        return None if slot and not name_ending(end) else end

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        if found := self._writer_for(self._fixed_end() or ""):
            writers = found[1]
        else:
            writers = (
                f"{{{', '.join(f'{ending!r}: {function}' for ending, (_, function) in WRITERS.items())}}}"
            )
        call = f"write_file({code.template(config.name)}, {code.expression(config.content)}, {writers})"
        return [f"result = {call}", code.leave(Write(config.output, "result"))]

    def summary(self) -> list[Line]:
        return [Line(self.config.name, "template"), Line(self.config.content, "code", label="from")]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        end = self._fixed_end()
        if self.config.verbatim and name_ending(end or "") in (".xlsx", ".docx"):
            return [Problem("An .xlsx or .docx file isn't text. Turn off `verbatim`.", ("verbatim",))]
        return [Problem(UNKNOWN_ENDING, ("name",))] if end is not None and not self._writer_for(end) else []
