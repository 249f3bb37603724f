"""Find the edits that enough pairs of synonyms share.

A *core* is what is left of two keys without their common start and then their common end. A pattern
and its reverse have the same contexts and counts, so each core is kept one way: `old > new`.
"""

import polars as pl

from cterm.db.session import Database
from cterm.derive.units import Unit, cut, size

# Pairs grow with the square of a concept's names, so only its shortest ones discover cores.
DISCOVERING_NAMES = 40
_NAMES_AT_ONCE = 40_000


def find_cores(db: Database, unit: Unit, support: int) -> pl.DataFrame:
    """The cores (`core`, `old`, `new`) that could have `support` positives. Reads `training_set`."""
    db.run("derive/cores_start", cap=DISCOVERING_NAMES)
    for first in range(0, db.value("SELECT count(*) FROM discoverers"), _NAMES_AT_ONCE):
        pairs = db.run("derive/synonym_pairs", first=first, names=_NAMES_AT_ONCE, cap=DISCOVERING_NAMES)
        db.append("seen_cores", _cores(pairs.lazy(), unit))
    return db.run("derive/frequent_cores", support=support)


def _cores(pairs: pl.LazyFrame, unit: Unit) -> pl.DataFrame:
    one, other = pl.col("one"), pl.col("other")
    pairs = unit.common_start(
        pairs.select(one=unit.encode(one), other=unit.encode(other)), one, other, "start"
    )
    pairs = unit.common_end(
        pairs.select(cut(one, size("start")), cut(other, size("start"))), one, other, "end"
    ).select(cut(one, 0, size("one") - size("end")), cut(other, 0, size("other") - size("end")))
    sides = pairs.select(old=pl.max_horizontal(one, other), new=pl.min_horizontal(one, other))
    return sides.group_by("old", "new").agg(pairs=pl.len()).collect()
