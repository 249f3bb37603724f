"""Read a table from CSV, TSV, Excel, JSON Lines or Parquet."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.delimited import delimited_grid
from cterm.files.header import ROW, Grid, Layout, under_header
from cterm.files.header import find_column as find_column
from cterm.files.json_lines import read_json_lines
from cterm.files.text import read_text

_FORMATS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "xlsx"),
}


def table_format(path: Path) -> str | None:
    """csv, tsv, jsonl, parquet or xlsx, by the file's extension (before any .gz); None for another."""
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def check_options(path: Path, layout: Layout) -> None:
    """Refuse an option that this kind of file has no use for."""
    kind = table_format(path)
    if layout.sheet is not None and kind != "xlsx":
        raise CtermError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    if layout.encoding is not None and kind in ("xlsx", "parquet"):
        raise CtermError(f"{path} is not a text file, so it has no encoding to choose. Leave out --encoding.")
    if layout.separator is not None and kind in ("xlsx", "parquet", "jsonl"):
        raise CtermError(f"{path} has no separator to choose. Leave out --separator.")
    if layout.header_row is not None and kind in ("parquet", "jsonl"):
        raise CtermError(f"{path} has no header row to choose. Leave out --header-row.")


@contextmanager
def reading_parquet(path: Path) -> Iterator[None]:
    """Turn a failure to read a Parquet file into a message."""
    if not path.is_file():
        raise CtermError(f"There is no file {path}. Check the path.")
    try:
        yield
    except (pl.exceptions.PolarsError, OSError, ValueError) as error:
        raise CtermError(f"{path} cannot be read as Parquet ({error}). Get a whole copy.") from error


def read_table(
    path: Path,
    *,
    columns: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    row_numbers: str | None = None,
) -> pl.DataFrame:
    """A file's table. Parquet keeps its types; all else is text, with null for an empty cell.

    A title above the header and empty rows are left out.

    Args:
        columns: Headers that must exist, in any case. They help to find the header row. As a
            mapping, it gives the option that names each one, for the message.
        row_numbers: The name of a column to add, with each row's number in the file.
    """
    frame = numbered_table(path, columns, Layout(encoding, sheet))
    for name in columns:
        find_column(frame, name, path, columns[name] if isinstance(columns, Mapping) else None)
    return frame.drop(ROW) if row_numbers is None else frame.rename({ROW: row_numbers})


def numbered_table(path: Path, columns: Collection[str], layout: Layout) -> pl.DataFrame:
    """A file's table with the column ROW, whether or not it has the columns that were hoped for."""
    check_options(path, layout)
    kind = table_format(path)
    if kind == "parquet":
        with reading_parquet(path):
            return pl.read_parquet(path.absolute(), glob=False).with_row_index(ROW, 1)
    if kind == "jsonl":
        return parse_table(read_text(path, layout.encoding), path, kind, columns)
    return under_header(grid_of(path, columns, layout), columns, path, is_guess=layout.header_row is None)


def grid_of(path: Path, columns: Collection[str], layout: Layout) -> Grid:
    """The cells of a workbook or a delimited text, with all that its layout left to be worked out."""
    kind = table_format(path)
    if kind == "xlsx":
        from cterm.files.excel import sheet_grid

        return sheet_grid(path, columns, layout)
    return delimited_grid(read_text(path, layout.encoding), path, columns, _separators(kind), layout)


def parse_table(text: str, origin: object, kind: str | None, columns: Collection[str]) -> pl.DataFrame:
    """The table in the text of JSON Lines, CSV or else TSV."""
    if kind == "jsonl":
        return read_json_lines(text, origin)[0]
    return under_header(delimited_grid(text, origin, columns, _separators(kind), Layout()), columns, origin)


def _separators(kind: str | None) -> str:
    return ",;\t|" if kind == "csv" else "\t,;|"
