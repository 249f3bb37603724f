"""Read a reviewer's cells as decisions."""

import logging

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.review.workbook import CELLS

log = logging.getLogger("cterm")

_SHOWN = 20


def read_decisions(db: Database, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The decisions in a reviewer's cells, and the `row` and fault of each that cannot be read.

    The cells have `row` and any of the workbook's columns.
    """
    db.put(
        "cells",
        pl.concat([pl.DataFrame(schema=dict.fromkeys(CELLS, pl.String)), cells], how="diagonal_relaxed"),
    )
    faults = db.run("review/check")
    return db.query("FROM decided ORDER BY row"), faults


def checked_decisions(db: Database, cells: pl.DataFrame, place: str) -> pl.DataFrame:
    """The decided rows. If any cell is bad, every such is reported by its row."""
    decided, faults = read_decisions(db, cells)
    if faults.height:
        lines = [f"  row {row}: {fault}" for row, fault in faults.head(_SHOWN).iter_rows()]
        if faults.height > _SHOWN:
            lines.append(f"  and {faults.height - _SHOWN:,} more")
        raise CtermError("\n".join([f"Nothing was imported. Correct these rows of {place}:", *lines]))
    return decided


def report_clashes(db: Database, decided: pl.DataFrame) -> int:
    """Name the earlier decisions that these would change, and count them."""
    db.put("arriving", decided)
    clashes = db.run("review/clashes")
    if clashes.height:
        lines = [f'  "{term[:80]}": {was}, now {now}' for term, was, now in clashes.head(_SHOWN).iter_rows()]
        log.warning(
            "These replace other decisions, which cterm review list --history keeps:\n%s", "\n".join(lines)
        )
    return clashes.height
