"""How a file will be read: its first rows, its header, and how many rows will be mapped."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.excel import sheets_of
from cterm.files.header import ROW, Layout, under_header
from cterm.files.output import as_text
from cterm.files.tables import grid_of, numbered_table, table_format
from cterm.files.text import read_text

_SHOWN_ROWS, _SHOWN_ABOVE = 6, 12


@dataclass
class Preview:
    """With a `problem`, it has what could be read before that."""

    layout: Layout  # with what was worked out
    has_separator: bool
    has_header: bool
    sheets: dict[str, bool] = field(default_factory=dict)  # each with whether it is hidden
    first_rows: list[tuple[int, list[str | None]]] = field(default_factory=list)  # with their numbers
    columns: list[str] = field(default_factory=list)
    count: int = 0
    above: int = 0  # the rows over the header that are not empty
    problem: str | None = None


def preview_of(path: Path, layout: Layout, column: str | None) -> Preview:
    """A text that is no CSV or TSV by its name has one term a line, unless its first line has tabs."""
    kind, named = table_format(path), [column] if column else []
    preview = Preview(layout, kind in ("csv", "tsv", None), kind not in ("parquet", "jsonl"))
    try:
        preview.sheets = sheets_of(path) if kind == "xlsx" else {}
        if kind is None and layout.separator is None:
            first = read_text(path, layout.encoding).strip().partition("\n")[0]
            if "\t" not in first.strip():
                layout = layout._replace(separator="none", header_row=layout.header_row or 0)
        if preview.has_header:
            grid = grid_of(path, named, layout)
            preview.layout, header = grid.layout, grid.layout.header_row or 0
            rows = grid.cells.with_row_index(ROW, 1).filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
            above, rest = rows.filter(pl.col(ROW) < header), rows.filter(pl.col(ROW) >= header)
            preview.above = above.height
            preview.first_rows = _numbered(pl.concat([above.head(_SHOWN_ABOVE), rest.head(_SHOWN_ROWS)]))
            table = under_header(grid, named, path, is_guess=False)
        else:
            table = numbered_table(path, (), layout)
            preview.first_rows = [(0, [*table.drop(ROW).columns]), *_numbered(table.head(_SHOWN_ROWS))]
        preview.columns, preview.count = table.drop(ROW).columns, table.height
    except CtermError as error:
        preview.problem = str(error)
        with suppress(CtermError):  # the lines of a text show which separator it needs
            if preview.has_separator and not preview.first_rows:
                lines = grid_of(path, (), layout._replace(separator="none")).cells
                preview.first_rows = _numbered(lines.with_row_index(ROW, 1).head(_SHOWN_ROWS))
    return preview


def _numbered(rows: pl.DataFrame) -> list[tuple[int, list[str | None]]]:
    cells = zip(*(as_text(each) for each in rows.drop(ROW)), strict=True)
    return list(zip(rows[ROW], map(list, cells), strict=False))
