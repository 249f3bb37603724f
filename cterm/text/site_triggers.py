"""Read and store a site's own assertion triggers."""

import hashlib
from pathlib import Path

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.files.tables import find_column, read_table
from cterm.text.triggers import DIRECTIONS, KINDS, tokens_of

_COLUMNS = ("trigger", "kind", "direction")


def add_triggers(path: Path, encoding: str | None, db: Database, name: str) -> tuple[int, int, str]:
    """Store a table of triggers. The result is no documents, the number of rows, and a digest."""
    table = read_table(path, columns=_COLUMNS, encoding=encoding, row_numbers="cterm row")
    cells = {each: table[find_column(table, each, path)].cast(pl.String) for each in _COLUMNS}
    rows = pl.DataFrame(cells).select(pl.all().fill_null("").str.strip_chars().str.to_lowercase())
    for row, (trigger, kind, direction) in zip(table["cterm row"], rows.rows(), strict=True):
        if not tokens_of(trigger) or kind not in KINDS or direction not in DIRECTIONS:
            raise CtermError(
                f"{path}, row {row}: a trigger needs words, a kind ({', '.join(KINDS)}) and a direction "
                f"({', '.join(DIRECTIONS)}). Correct the row."
            )
    db.append("site_triggers", rows.with_columns(corpus=pl.lit(name)))
    return 0, rows.height, hashlib.sha256(repr(rows.rows()).encode()).hexdigest()
