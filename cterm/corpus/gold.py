"""Find the concepts that a corpus's labels mean."""

import logging

import polars as pl

from cterm.corpus.model import Corpus
from cterm.db.session import Database

log = logging.getLogger("cterm")


def resolve_ids(db: Database, ids: pl.Series) -> pl.DataFrame:
    """`gold_id`, `concept_id` and `is_known` for each distinct id, sorted.

    An id is read as a concept id, else a retired id, else a source code, else it stands for itself.
    """
    db.put("gold_ids", ids.cast(pl.String).drop_nulls().unique().to_frame("gold_id"))
    return db.run("corpus/resolve_ids")


def report_unknown_ids(db: Database, corpus: Corpus) -> tuple[str, ...]:
    """Warn of the labels that the vocabulary lacks, and return them."""
    labels = corpus.mentions["gold_ids"].explode().drop_nulls()
    resolved = resolve_ids(db, labels)
    unknown = resolved.filter(~pl.col("is_known"))["gold_id"].to_list()
    if unknown:
        log.warning(
            "%s: %d of its %d ids are not in the vocabulary, and stand for themselves: %s%s.%s",
            corpus.path,
            len(unknown),
            resolved.height,
            ", ".join(unknown[:10]),
            ", ..." if len(unknown) > 10 else "",
            " Is this the vocabulary that it was labelled with?"
            if 2 * len(unknown) > resolved.height
            else "",
        )
    return tuple(unknown)
