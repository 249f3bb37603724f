"""What the workbook reader does not tell of an .xlsx file: its merged cells, bare formulas and far corners.

openpyxl tells of merged cells only once it holds every cell as an object, so the sheets are streamed.
"""

import io
from pathlib import Path
from typing import IO, NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from xlsxwriter.utility import xl_rowcol_to_cell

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
            try:
                with book.open(member) as xml:
                    facts[name] = _facts(xml, f'{path}, sheet "{name}"')
            except ValueError as error:  # a place that is no cell's
                raise ElementTree.ParseError(member) from error
        return facts


def _facts(xml: IO[bytes], origin: str) -> SheetFacts:
    facts, cells, row = SheetFacts([], []), 0, -1
    ends: list[tuple[int, int]] = []  # the last filled cell of each row
    for _event, element in ElementTree.iterparse(xml):
        if element.tag.endswith("}mergeCell"):
            first, _colon, last = element.attrib["ref"].partition(":")
            (top, column), (bottom, _) = _place(first), _place(last or first)
            if bottom > top:
                facts.merged.append((column, top, bottom))
        elif element.tag.endswith("}row"):
            # Rows and cells need not say where they are: then each follows the one before.
            row, space = int(element.get("r", row + 2)) - 1, element.tag.removesuffix("row")
            filled = {
                cell.get("r") or xl_rowcol_to_cell(row, place): cell
                for place, cell in enumerate(element)
                if len(cell)
            }
            cells += len(filled)
            ends += map(_place, list(filled)[-1:])
            facts.bare_formulas.extend(name for name, cell in filled.items() if _is_bare(cell, space))
            element.clear()
    if ends and (max(ends)[0] + 1) * (max(column for _, column in ends) + 1) > _SPARSE_CELLS + 50 * cells:
        far = xl_rowcol_to_cell(*max(ends, key=lambda end: (end[0] + 1) * (end[1] + 1)))
        raise CtermError(
            f"{origin}: the cell {far} lies far outside the table, and may only look empty. "
            "Delete its row and column, or save the table as CSV."
        )
    return facts


def _is_bare(cell: ElementTree.Element, space: str) -> bool:
    """Whether it has a formula and no result. Empty text is a result."""
    return cell.find(f"{space}f") is not None and cell.get("t") != "str" and not cell.findtext(f"{space}v")


def _place(cell: str) -> tuple[int, int]:
    """The row and column of a cell such as B7."""
    letters = cell.rstrip("0123456789")
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))
    return int(cell.removeprefix(letters)) - 1, column - 1
