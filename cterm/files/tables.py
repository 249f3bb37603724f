"""Read a table from CSV, TSV, Excel, JSON Lines or Parquet."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from cterm.errors import CtermError
from cterm.files.delimited import read_delimited
from cterm.files.header import ROW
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


def check_options(path: Path, encoding: str | None, sheet: str | None) -> None:
    """Refuse an option that this kind of file has no use for."""
    if sheet is not None and table_format(path) != "xlsx":
        raise CtermError(f"{path} is not a workbook, so it has no sheets. Leave out --sheet.")
    if encoding is not None and table_format(path) in ("xlsx", "parquet"):
        raise CtermError(f"{path} is not a text file, so it has no encoding to choose. Leave out --encoding.")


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
    frame = numbered_table(path, columns, encoding, sheet)
    for name in columns:
        find_column(frame, name, path, columns[name] if isinstance(columns, Mapping) else None)
    return frame.drop(ROW) if row_numbers is None else frame.rename({ROW: row_numbers})


def numbered_table(
    path: Path, columns: Collection[str], encoding: str | None, sheet: str | None
) -> pl.DataFrame:
    """A file's table with the column ROW, whether or not it has the columns that were hoped for."""
    check_options(path, encoding, sheet)
    kind = table_format(path)
    if kind == "parquet":
        with reading_parquet(path):
            return pl.read_parquet(path.absolute(), glob=False).with_row_index(ROW, 1)
    if kind == "xlsx":
        from cterm.files.excel import read_sheet

        return read_sheet(path, columns, sheet)
    return parse_table(read_text(path, encoding), path, kind, columns)


def parse_table(text: str, origin: object, kind: str | None, columns: Collection[str]) -> pl.DataFrame:
    """The same for the text of JSON Lines, CSV or else TSV."""
    if kind == "jsonl":
        return read_json_lines(text, origin)[0]
    return read_delimited(text, origin, columns, ",;\t|" if kind == "csv" else "\t,;|")
