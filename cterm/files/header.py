"""Find the header in a grid of text cells, and columns by their names."""

import logging
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

import polars as pl

from cterm.errors import CtermError

log = logging.getLogger("cterm")

# How far down a header is looked for.
HEAD_ROWS = 200
# The column that holds each row's number in its file. No header cell is read as this name.
ROW = ""

# No title has more rows.
_LONGEST_TITLE = 10

Cells = Sequence[str | None]


class Layout(NamedTuple):
    """How a file holds its table. What is None is worked out."""

    encoding: str | None = None
    sheet: str | None = None
    separator: str | None = None  # one character, tab or none
    header_row: int | None = None  # from 1, or 0 for no header


class Grid(NamedTuple):
    """A file's cells as text, from its row 1 on, and the layout that they were read in."""

    cells: pl.DataFrame
    layout: Layout
    width: int | None = None  # how many cells the header's line has


def _plain(name: str | None) -> str:
    """A header without case, extra blanks, or the # that makes a comment of a header line."""
    return " ".join((name or "").casefold().split()).removeprefix("# ")


def _filled(cells: Cells) -> int:
    return sum(bool(cell and cell.strip()) for cell in cells)


def _is_comment(cells: Cells) -> bool:
    return (cells[0] or "").startswith("#")


def has_columns(cells: Cells, columns: Collection[str]) -> bool:
    """Whether a row holds all these headers."""
    return set(map(_plain, columns)) <= set(map(_plain, cells))


def find_header(rows: Sequence[Cells], columns: Collection[str]) -> int:
    """The place of the header among the first rows: what is above it is a title.

    It is the first row with the wanted columns that is not among the data, or else the first that is about as
    full as the fullest of the first few. A row that a gap parts from a fuller one is a title, whatever it
    says.
    """
    filled = [*map(_filled, rows), 0]

    def is_title(place: int) -> bool:
        gap = filled[place + 1] == 0 or filled[place] == 1
        return gap and next((count for count in filled[place + 1 :] if count), 0) > filled[place]

    def is_data(place: int) -> bool:
        comments = [_is_comment(cells) for cells in rows[:place] if cells]
        as_full = [count >= filled[place] for count in filled[:place]]
        is_lone_title = place == 1 and filled[place] == 1
        return (
            not all(comments)
            and not is_lone_title
            and any(as_full)
            and (filled[place - 1] > 0 or sum(as_full) > 3)
            and as_full[-2:] != [False, False]
        )

    named = [
        place
        for place, cells in enumerate(rows)
        if columns and has_columns(cells, columns) and not is_data(place)
    ]
    if named:
        return next((place for place in named if not is_title(place)), named[0])
    early = [count for count, cells in zip(filled, rows, strict=False) if count and not _is_comment(cells)]
    fullest = max(early[:_LONGEST_TITLE], default=max(filled))
    full = [place for place, count in enumerate(filled) if 2 * count > fullest]
    header = next((place for place in full if not (is_title(place) and place < 5)), 0)
    # Three rows of several cells that run on into it are a header and its data.
    run = len(
        list(takewhile(lambda at: filled[at] > 1 and not _is_comment(rows[at]), range(header - 1, -1, -1)))
    )
    return header - run if run > 2 else header


def header_row_of(rows: Sequence[Cells], columns: Collection[str], given: int | None) -> int:
    """The given number of the header's row, or else that of the one that `find_header` finds."""
    return find_header(rows, columns) + 1 if given is None else given


def under_header(
    grid: Grid, columns: Collection[str], origin: object, *, is_guess: bool = True
) -> pl.DataFrame:
    """The rows below a grid's header that are not empty, with their numbers in the column ROW."""
    header = grid.layout.header_row or 0
    if not 0 <= header <= grid.cells.height:
        raise CtermError(f"{origin} has no row {header}. Name the header's row from 1, or 0 for no header.")
    body = grid.cells.slice(header)
    cells = grid.cells.row(header - 1) if header else ("term",) if body.width == 1 else (None,) * body.width
    for wanted in columns:
        if cells.count(wanted) > 1 or (
            wanted not in cells and list(map(_plain, cells)).count(_plain(wanted)) > 1
        ):
            raise CtermError(f'{origin} has more than one column "{wanted}". Rename all but one.')
    if grid.width and grid.width < body.width:
        beyond = body.select(pl.any_horizontal(pl.col(body.columns[grid.width :]).is_not_null())).to_series()
        for long in beyond.arg_true().head(1):
            raise CtermError(
                f"{origin}, row {header + 1 + long} has more cells than the header in row {header}. "
                f"Put double quotes around a cell that holds {grid.layout.separator!r}."
            )
    above = grid.cells.head(header - 1).rows() if is_guess else []
    if any(_filled(row) >= _filled(cells) and not _is_comment(row) for row in above):
        log.warning("Reading row %d as the header of %s, and what is above it as a title.", header, origin)
    kept: dict[str, pl.Series] = {}
    for place, (cell, values) in enumerate(zip(cells, body, strict=True), 1):
        if cell or values.is_not_null().any():
            name = cell or f"column_{place}"
            while name in kept or (name != cell and name in cells):
                name += "_"
            kept[name] = values
    # Under a header that is a comment, a bare # closes the comment.
    empty = ["", "#"] if (cells[0] or "").startswith("# ") else [""]
    filled = ~pl.all_horizontal(True, pl.all().exclude(ROW).fill_null("").str.strip_chars().is_in(empty))
    return pl.DataFrame(kept).with_row_index(ROW, header + 1).filter(filled)


def find_column(frame: pl.DataFrame, name: str, path: object, option: str | None = None) -> str:
    """The column of that name, in any case. `option` is how the user chooses another."""
    names = [column for column in frame.columns if column != ROW]
    found = [name] if name in names else [column for column in names if _plain(column) == _plain(name)]
    if len(found) == 1:
        return found[0]
    fault = "more than one column" if found else "no column"
    fix = f"Pass one with {option}." if option else "Check its header."
    raise CtermError(f'{path} has {fault} "{name}". Its columns: {listing(names)}. {fix}')


def listing(names: Sequence[str]) -> str:
    """Names for a message, cut short when they are many or long."""
    return ", ".join(name[:60] for name in names[:40]) + (", ..." if len(names) > 40 else "")
