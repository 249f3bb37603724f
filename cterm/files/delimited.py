"""Read CSV, TSV and their relatives."""

import csv
import io
import logging
from collections.abc import Collection
from contextlib import suppress
from itertools import islice, zip_longest

import polars as pl

from cterm.errors import CtermError
from cterm.files.header import HEAD_ROWS, Grid, Layout, find_header, has_columns, header_row_of
from cterm.files.text import split_lines

log = logging.getLogger("cterm")

MAX_COLUMNS = 16_384

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole note


def delimited_grid(
    text: str, origin: object, columns: Collection[str], separators: str, layout: Layout
) -> Grid:
    """The cells of a text, under its layout's separator or whichever fits it best (the first, on a tie)."""
    text = text.removesuffix("\x1a")  # some Windows programs end a file so
    if not text.strip():
        raise CtermError(f"{origin} is empty. It needs a header row, then the data.")
    if layout.separator == "none":
        lines = split_lines(text).replace("", None).to_frame()
        return Grid(
            lines,
            layout._replace(
                header_row=header_row_of(lines.head(HEAD_ROWS).rows(), columns, layout.header_row)
            ),
        )
    given, start = "\t" if layout.separator == "tab" else layout.separator, text[:1_000_000]
    if given is not None and (len(given) != 1 or given.isalnum() or given in '"\r\n\\^[]'):
        raise CtermError(
            f'"{given}" is not a separator. Name one sign, such as a semicolon, or tab, or none.'
        )
    separator = max(given or separators, key=lambda each: _fit(_head(start, each), columns))
    head = _head(start, separator)
    # A header typed as "id, term" shows that the blank belongs to the separator.
    spaced = {cell[:1] for cell in head[find_header(head, columns)][1:]} == {" "}
    cells = _grid(text, separator, origin, spaced=spaced)
    header = header_row_of(cells.head(HEAD_ROWS).rows(), columns, layout.header_row)
    _warn_of_joined_rows(cells, separator, origin)
    layout = layout._replace(separator="tab" if separator == "\t" else separator, header_row=header)
    return Grid(cells, layout, len(head[header - 1]) if 0 < header <= len(head) else None)


def _warn_of_joined_rows(grid: pl.DataFrame, separator: str, origin: object) -> None:
    """Two stray quotes make one cell of the rows between them.

    Its lines then have just a row's separators.
    """
    cell, gap = f"[^{separator}\\n]*", f"[{separator}]"
    for place, values in enumerate(grid if grid.width > 1 else ()):
        rest, whole, start = (
            f"{cell}(?:{gap}{cell}){{{count}}}" for count in (grid.width - 1 - place, grid.width - 1, place)
        )
        if values.str.contains("\n", literal=True).any() and grid.width < 100:
            for row in values.str.contains(f"^{rest}\\n(?:{whole}\\n)*{start}$").arg_true().head(5):
                log.warning(
                    "%s, row %d: "
                    "two double quotes join %d lines that look like rows into one cell. If they are "
                    "rows, write each quote twice inside a quoted cell, or remove it.",
                    *(origin, row + 1, values[row].count("\n") + 1),
                )


def _head(text: str, separator: str) -> list[list[str]]:
    return list(islice(csv.reader(io.StringIO(text, newline=""), delimiter=separator), HEAD_ROWS))


def _fit(rows: list[list[str]], columns: Collection[str]) -> tuple[bool, bool, float, int]:
    """How well rows make a table: has the columns, mostly has several of them, is even, is long."""
    header, *body = rows[find_header(rows, columns) :]
    even = [len(cells) == len(header) for cells in body if cells]
    share = sum(even) / len(even) if even else 1.0
    return (
        has_columns(header, columns),
        len(header) > 1 and share >= 0.5,
        share if len(header) > 1 else share - 1,
        sum(even),
    )


def _grid(text: str, separator: str, origin: object, *, spaced: bool) -> pl.DataFrame:
    if separator == "\t":
        # Spreadsheets quote TSV cells and most programs do not: quotes that enclose no cell are text.
        with suppress(CtermError):
            return _parse(text, separator, origin, quoted=True, spaced=spaced)
    return _parse(text, separator, origin, quoted=separator != "\t", spaced=spaced)


def _parse(text: str, separator: str, origin: object, *, quoted: bool, spaced: bool) -> pl.DataFrame:
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    reader = csv.reader(
        lines, delimiter=separator, quotechar='"' if quoted else None, skipinitialspace=spaced, strict=True
    )
    parts: list[pl.DataFrame] = []
    while True:
        rows: list[list[str]] = []
        try:
            rows.extend(islice(reader, 20_000))
        except csv.Error as error:
            row = sum(map(len, parts)) + len(rows) + 1
            raise CtermError(
                f"{origin}, row {row}: a cell opens with a double quote but does not end with one. "
                "Quote the whole cell, and write a quote inside it twice."
            ) from error
        if not rows:
            return pl.concat(parts, how="diagonal").with_columns(pl.all().replace("", None))
        if max(map(len, rows)) > MAX_COLUMNS:
            raise CtermError(f"{origin} has more than {MAX_COLUMNS:,} columns. Check its line ends.")
        cells = list(zip_longest(*rows)) or [(None,) * len(rows)]
        parts.append(
            pl.DataFrame([pl.Series(str(place), each, pl.String) for place, each in enumerate(cells)])
        )
