from collections.abc import Mapping
from typing import Annotated, ClassVar

from graphwright_nodes.kit import (
    Context,
    DocumentReader,
    Exporter,
    Expression,
    Files,
    Json,
    Line,
    NodeType,
    Outcome,
    Problem,
    ReadOptions,
    Settings,
    StateField,
    Template,
    Write,
    setting,
    writes,
)
from graphwright_nodes.support import file_reading
from graphwright_nodes.support.documents import formats
from graphwright_nodes.support.file_reading import files_to_read, read_with


class ReadConfig(Settings):
    file: Expression = setting("File", "A file, or a list of them.")
    output: Annotated[str, writes("string", "list")] = setting(
        "Save it to", "A string field gets the text. A list field gets a table's rows."
    )
    sheet: Template | None = setting(
        "Sheet", "Of a workbook. Without it: the first table's rows, or the text of all sheets.", default=None
    )
    main_text: bool = setting("Main text only", "Of a web page: no menus, banners or footers.", default=False)
    header_row: int | None = setting(
        "Header row",
        "Its number, or 0 if there is none. Then all rows below it are kept.",
        default=None,
        advanced=True,
        ge=0,
    )
    encoding: str | None = setting(
        "Encoding", "For text that isn't UTF-8, such as windows-1252 or gb18030.", default=None, advanced=True
    )


class ReadFile(NodeType[ReadConfig]):
    """Get a document's text, or a table's rows.

    Reads PDF, DOCX, PPTX, XLSX, XLS, CSV, HTML, e-mail, JSON and text. A string field gets the text, as
    Markdown. A list field gets the rows of a spreadsheet or of JSON, as objects keyed by the header. A CSV
    file's cells are text, and a workbook's keep their types. The step shows what was left out, such as a
    title or a row of totals. A file that can't be read is `unreadable`.
    """

    name = "read"
    title = "Read file"
    category = "Data"
    icon = "file-input"
    Config = ReadConfig
    export_helpers = (file_reading.__name__, formats.__name__)
    starter: ClassVar[Mapping[str, Json]] = {"file": "", "output": ""}
    always_writes = True

    async def run(self, context: Context) -> Outcome:
        config = self.config
        files, options = files_to_read(await context.evaluate(config.file)), self._options(context.fields)
        if config.sheet:
            options["sheet"] = await context.render(config.sheet)

        async def work() -> Json:
            reader, store = context.service(DocumentReader), context.service(Files)
            return await read_with(reader, store, files, ReadOptions(**options))

        result = await context.outside("read", {"files": files, **options}, work)
        if warnings := result["warnings"]:
            context.record("warnings", warnings=warnings)
        return Outcome([Write(config.output, result["value"])], marks=["warnings"] if warnings else [])

    def _options(self, fields: Mapping[str, StateField]) -> dict[str, Json]:
        """Only those that are set, so that a later option leaves saved tests as they are."""
        given = self.config.model_dump(include={"main_text", "header_row", "encoding"}, exclude_defaults=True)
        return ({"rows": True} if fields[self.config.output].type == "list" else {}) | given

    def export(self, code: Exporter) -> list[str]:
        config = self.config
        options = {name: code.literal(value) for name, value in self._options(code.fields).items()}
        options |= {"sheet": code.template(config.sheet)} if config.sheet else {}
        arguments = ", ".join(f"{name}={source}" for name, source in options.items())
        readers = "TABLE_FORMATS" if "rows" in options else "DOCUMENT_FORMATS"
        call = f"read_files({code.expression(config.file)}, {readers}, ReadOptions({arguments}))"
        return [f"result = {call}", code.leave(Write(config.output, "result"))]

    def summary(self) -> list[Line]:
        sheet = [Line(self.config.sheet, "template", label="sheet")] if self.config.sheet else []
        return [Line(self.config.file, "code"), *sheet]

    def problems(self, fields: Mapping[str, StateField]) -> list[Problem]:
        try:
            "".encode(self.config.encoding or "utf-8")
        except (LookupError, ValueError):
            return [
                Problem("There is no such encoding. Try windows-1252, gb18030 or shift_jis.", ("encoding",))
            ]
        return []
