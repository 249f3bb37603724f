"""Read and write workbooks, with text kept as text."""

import io
import logging
import math
import traceback
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

import fastexcel
import polars as pl

from cterm.errors import CtermError
from cterm.files.header import HEAD_ROWS, Grid, Layout, has_columns, header_row_of, listing
from cterm.files.sheet_xml import SheetFacts, sheet_facts
from cterm.files.text import read_bytes

log = logging.getLogger("cterm")

MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767


@contextmanager
def opened(path: Path) -> Iterator[tuple[fastexcel.ExcelReader, dict[str, SheetFacts]]]:
    """A workbook to read, and the facts of its sheets."""
    data = read_bytes(path)
    try:
        book = fastexcel.read_excel(data)
        yield book, sheet_facts(data, path) if data.startswith(b"PK") else {}
    except (fastexcel.FastExcelError, BadZipFile, zlib.error, KeyError, ParseError) as error:
        raise CtermError(
            f"{path} is not a workbook, is damaged or has a password. Save it again as .xlsx or .csv."
        ) from error


def read_grid(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """A sheet's cells as text, from row 1 on."""
    texts = _load(book, name, "string").to_polars()
    if not any(each.str.contains(r"^-?[0-9]+\.[0-9]+$|^-?0$| [0-9:.]{8,}$").any() for each in texts):
        return texts
    # The reader rounds numbers to nine decimals, and adds a time to a date and a date to a time.
    # Reading the cells as those types tells them from text that looks the same.
    numbers, moments = _load(book, name, "float").to_polars(), _load(book, name, "datetime").to_polars()
    text, number, moment = pl.col("text"), pl.col("number"), pl.col("moment")
    written = (
        pl.when(moment.is_not_null() & text.str.contains(r"^[0-9-]{10} [0-9:.]+$"))
        .then(text.str.strip_prefix("1899-12-31 ").str.strip_suffix(" 00:00:00"))
        .when(text.cast(pl.Float64, strict=False) != number)
        .then(number.cast(pl.String))
        .otherwise(text)
    )
    return pl.DataFrame(
        [
            pl.DataFrame({"text": each, "number": numbers[each.name], "moment": moments[each.name]})
            .select(written.alias(each.name))
            .to_series()
            for each in texts
        ]
    )


def _load(
    book: fastexcel.ExcelReader, name: str, kind: fastexcel.DType, rows: int | None = None
) -> fastexcel.ExcelSheet:
    return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind, n_rows=rows)


def sheets_of(path: Path) -> dict[str, bool]:
    """The names of a workbook's sheets, each with whether it is hidden."""
    with opened(path) as (book, _):
        return {name: _load(book, name, "string", 0).visible != "visible" for name in book.sheet_names}


def sheet_grid(path: Path, columns: Collection[str], layout: Layout) -> Grid:
    """The cells of the layout's sheet, else of the first visible one that has the columns."""
    sheet = layout.sheet
    with opened(path) as (book, facts):
        names = [name for name in book.sheet_names if sheet is None or name.casefold() == sheet.casefold()]
        if not names:
            raise CtermError(
                f'{path} has no sheet "{sheet}". Its sheets: {listing(book.sheet_names)}. '
                "Pass one with --sheet."
            )
        sheets = [
            each for name in names if (each := _load(book, name, "string", HEAD_ROWS)).height and each.width
        ]
        heads = {each.name: each.to_polars().rows() for each in sheets if sheet or each.visible == "visible"}
        if sheets and not heads:
            hidden = listing([each.name for each in sheets])
            raise CtermError(f"Only hidden sheets of {path} have cells: {hidden}. Name one with --sheet.")
        if not heads:
            raise CtermError(f"{path} is empty. It needs a header row, then the data.")
        headers = {name: header_row_of(rows, columns, layout.header_row) for name, rows in heads.items()}
        fitting = [
            name
            for name, row in headers.items()
            if has_columns([*heads[name][row - 1 : row], ()][0], columns)
        ]
        if not columns:  # a sheet of one column, before one of several, is a cover
            fitting.sort(key=lambda name: len(heads[name][0]) == 1)
        # With none that fits, the message about the columns should list those of the data, not of a cover.
        first, *others = fitting or [max(heads, key=lambda name: len(heads[name]))]
        if others:
            log.warning(
                'Reading sheet "%s" of %s, not %s. For another, move it first, '
                "or pass --sheet if the command has it.",
                first,
                path,
                listing(others),
            )
        merged, bare = facts.get(first, SheetFacts([], []))
        if bare:
            log.warning(
                "%s: %d formulas, the first in %s, have no stored result and are read as empty. "
                "Open the file in a spreadsheet and save it.",
                *(path, len(bare), bare[0]),
            )
        cells = _unmerged(read_grid(book, first), merged, headers[first] - 1)
        return Grid(cells, layout._replace(sheet=first, header_row=headers[first]))


def _unmerged(grid: pl.DataFrame, merged: list[tuple[int, int, int]], header: int) -> pl.DataFrame:
    """The grid with the value of cells that are merged down a column in each of their rows."""
    for column in {column for column, _, _ in merged if column < grid.width}:
        sources = list(range(grid.height))
        for top, end in (
            (top, min(end + 1, grid.height)) for each, top, end in merged if each == column and top > header
        ):
            sources[top:end] = [top] * (end - top)
        grid = grid.with_columns(grid.to_series(column).gather(sources))
    return grid


@contextmanager
def new_workbook(file: IO[bytes]) -> Iterator[Any]:
    """A workbook to fill row by row, from the top."""
    import xlsxwriter

    # Its scratch files go beside a draft, where they are private and are cleared away even after a kill.
    folder = Path(str(getattr(file, "name", ""))).parent
    scratch = {"tmpdir": str(folder)} if folder.suffix == ".draft" else {}
    packed = io.BytesIO()  # so that closing the zip cannot fail on a full disk
    book = xlsxwriter.Workbook(packed, {"constant_memory": True, "use_zip64": True, **scratch})
    book.set_properties({"created": datetime(2000, 1, 1)})  # the same input gives the same bytes
    try:
        yield book
    finally:
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # which closes the zip while it still can
            raise error.args[0] from error
    file.write(packed.getvalue())


def add_sheet(book: Any, name: str, sample: pl.DataFrame) -> Any:
    """A sheet with the header of `sample`, and columns that fit its cells."""
    sheet = book.add_worksheet(name)
    # In a cell formatted as text, what a person types stays as typed: 007 is not 7.
    text = book.add_format({"num_format": "@"})
    for place, values in enumerate(sample.head(200)):
        longest = max([len(values.name) + 2, *(len(str(value)) for value in values)])
        sheet.set_column(place, place, min(longest, 48) + 2, None if values.dtype.is_float() else text)
    bold = book.add_format({"bold": True, "bottom": 1})
    for place, header in enumerate(sample.columns):
        _write_text(sheet, 0, place, header, bold)
    sheet.freeze_panes(1, 0)
    return sheet


def add_rows(sheet: Any, first: int, rows: pl.DataFrame) -> None:
    """Write rows of text and floats, from row index `first` on. No cell becomes a formula or a link."""
    if first + rows.height > MAX_ROWS:
        raise CtermError(f"A sheet holds {MAX_ROWS - 1:,} rows, and there are more. Write CSV or Parquet.")
    for row, cells in enumerate(rows.iter_rows(), first):
        for place, cell in enumerate(cells):
            if isinstance(cell, float) and math.isfinite(cell):
                sheet.write_number(row, place, cell)
            elif cell is not None and cell != "":
                _write_text(sheet, row, place, str(cell))


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    if len(text) > MAX_CELL_LENGTH:
        raise CtermError(
            f"Row {row + 1}, column {place + 1} has {len(text):,} characters, and an Excel cell holds "
            f"{MAX_CELL_LENGTH:,}. Write CSV or Parquet."
        )
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
