"""Store labelled mentions, with no more of their documents than learning needs."""

import polars as pl

from cterm.annotation.counting import count_spans
from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.normalize.context import with_context
from cterm.normalize.propose import as_terms


def store_mentions(db: Database, name: str, corpus: Corpus) -> None:
    """Keep `term` and `gold_ids`, and a digest of `context` around `start` and `end`; and which spans
    are marked.
    """
    if corpus.layout != "table":  # a table marks one term of a context, and says nothing of the rest
        with db.scratch() as work:
            counts = count_spans(work, corpus)
        db.append("span_counts", counts.with_columns(corpus=pl.lit(name)))
    rows = corpus.with_context().select(
        "term", "gold_ids", "context", "start", "end", term_id=pl.int_range(pl.len())
    )
    with db.scratch() as work:
        digests = (
            as_terms(with_context(work, rows))
            .drop("tidy", "types", "cv_split")
            .rename({"term_id": "position"})
        )
    first = pl.col("term_id").min().over("context")
    document = pl.when(pl.col("context").is_null()).then("term_id").otherwise(first)
    db.append("mentions", digests.hstack(rows.select("gold_ids", document=document, corpus=pl.lit(name))))
