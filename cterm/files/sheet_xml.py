"""What the workbook reader does not tell of an .xlsx file: its merged cells, bare formulas and far
corners.
"""

import io
import re
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from cterm.errors import CtermError

# A sheet is read as a dense grid. Past this many cells, it must be at least a fiftieth full.
_SPARSE_CELLS = 3_000_000
_LARGEST_SHEET = 2_000_000_000


class SheetFacts(NamedTuple):
    """Places count from 0."""

    merged: list[tuple[int, int, int]]  # column, first row, last row
    bare_formulas: list[str]  # the cells


def sheet_facts(data: bytes, path: Path) -> dict[str, SheetFacts]:
    """The facts of each sheet. One whose grid would not fit in memory is refused."""
    with ZipFile(io.BytesIO(data)) as book:
        if "xl/workbook.xml" not in book.namelist():
            return {}
        links = {
            each.get("Id"): each.get("Target", "")
            for each in ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        }
        facts = {}
        for sheet in ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            target = next(links[value] for key, value in sheet.attrib.items() if key.endswith("}id"))
            member, name = "xl/" + target.removeprefix("/").removeprefix("xl/"), sheet.get("name", "")
            if book.getinfo(member).file_size > _LARGEST_SHEET:
                raise CtermError(f'{path}, sheet "{name}" is over 2 GB unpacked. Save it as CSV.')
            facts[name] = _facts(book.read(member).decode(errors="replace"), f'{path}, sheet "{name}"')
        return facts


def _facts(xml: str, place: str) -> SheetFacts:
    cells = (
        pl.Series([xml]).str.extract_all(r'[<:]c r="[A-Z]{1,3}\d{1,7}"(?:[^>]*[^/])?>').explode().drop_nulls()
    )
    rows, letters = cells.str.extract(r"(\d+)").cast(pl.Int64), cells.str.extract(r'"([A-Z]+)')
    width = max(map(_column, letters.unique()), default=0) + 1
    if cells.len() and rows.sort()[-1] * width > _SPARSE_CELLS + 50 * cells.len():
        far = int(
            (rows * letters.replace_strict({each: _column(each) + 1 for each in letters.unique()})).arg_max()
            or 0
        )
        raise CtermError(
            f"{place}: the cell {letters[far]}{rows[far]} lies far outside the table, "
            f"and may only look empty. "
            "Delete its row and column, or save the table as CSV."
        )
    merges = re.findall(r'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]+(\d{1,7})"', xml)
    bare = (
        re.findall(r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>', xml)
        if "<f" in xml
        else []
    )
    return SheetFacts(
        [(_column(each), int(top) - 1, int(end) - 1) for each, top, end in merges if top != end], bare
    )


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1
