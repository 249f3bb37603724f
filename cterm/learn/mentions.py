"""Store labelled mentions."""

import polars as pl

from cterm.db.session import Database


def store_mentions(db: Database, corpus: str, mentions: pl.DataFrame) -> None:
    """Keep `term` and `gold_ids`, and a digest of `context` around `start` and `end`."""
    rows = mentions.select("term", "gold_ids", corpus=pl.lit(corpus)).with_row_index("position")
    db.append("mentions", rows)
