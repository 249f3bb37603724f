"""Store labelled mentions, with no more of their documents than learning needs."""

import polars as pl

from cterm.db.session import Database
from cterm.normalize.propose import as_terms
from cterm.normalize.context import with_context


def store_mentions(db: Database, corpus: str, mentions: pl.DataFrame) -> None:
    """Keep `term` and `gold_ids`, and a digest of `context` around `start` and `end`."""
    rows = mentions.select("term", "gold_ids", "context", "start", "end", term_id=pl.int_range(pl.len()))
    with db.scratch() as work:
        digests = as_terms(with_context(work, rows)).drop("tidy", "types", "cv_split").rename({"term_id": "position"})
    first = pl.col("term_id").min().over("context")
    document = pl.when(pl.col("context").is_null()).then("term_id").otherwise(first)
    db.append("mentions", digests.hstack(rows.select("gold_ids", document=document, corpus=pl.lit(corpus))))
