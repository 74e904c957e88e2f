"""A sheet as text. Titles, units, totals and notes all stay."""

from collections.abc import Iterator

from graphwright_nodes.core.reading import ReadOptions
from graphwright_nodes.support.documents.markdown_tables import markdown_table
from graphwright_nodes.support.documents.tables.as_rows import column_names
from graphwright_nodes.support.documents.tables.layout import SheetTable, looks_like_data, tables_in
from graphwright_nodes.support.documents.tables.sheets import Sheet, cell_text, require_few_cells, row_text


def sheet_text(sheet: Sheet, options: ReadOptions) -> str:
    parts: list[str] = []
    for table in tables_in(sheet.rows, options.header_row):
        if options.header_row is None and table.header and looks_like_data(table.header, table.data):
            table.data.insert(0, table.header)
            table.header = None
        labels = _column_labels(table)
        require_few_cells(len(labels) * len(table.data))
        rows = [
            [cell_text(row.cells.get(column)) for column in labels] for row in [*table.data, *table.totals]
        ]
        header = list(labels.values())
        body = _labelled_rows(header, rows) if options.for_search else [markdown_table([header, *rows])]
        parts += [*map(row_text, table.titles), *body, *map(row_text, table.notes)]
    return "\n\n".join(parts)


def _column_labels(table: SheetTable) -> dict[int, str]:
    units = table.units.cells if table.units else {}
    return {
        column: f"{name} ({unit})" if (unit := units.get(column, "").strip("()[]-:")) else name
        for column, name in column_names(table, with_groups=True).items()
    }


def _labelled_rows(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    """Each row becomes `column: value` lines, so that a passage can be read alone."""
    if not rows:
        yield " ".join(header)
    for row in rows:
        cells = zip(header, row, strict=True)
        yield "\n".join(f"{label}: {value}" if label else value for label, value in cells if value)
