"""Store labelled mentions, with no more of their documents than learning needs."""

from typing import Any

import polars as pl

from cterm.annotation.counting import count_spans
from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.normalize.engine import TERMS_AT_ONCE, questions_of
from cterm.normalize.read import read
from cterm.normalize.tables import tables_of
from cterm.normalize.terms import Hidden, Mention, Surroundings
from cterm.shortforms.mentions import Placed, WrittenOut

_DIGEST = pl.Schema(
    {
        "term": pl.String(),
        "long_form": pl.String(),
        "long_form_confidence": pl.Float64(),
        "long_form_origin": pl.String(),
        "heading": pl.String(),
        "nearby": pl.List(pl.String),
        "named": pl.List(pl.String),
        "beside": pl.String(),
    }
)


def store_mentions(db: Database, name: str, corpus: Corpus) -> None:
    """Keep `term` and `gold_ids`, and a digest of `context` around `start` and `end`; and which spans
    are marked.
    """
    if corpus.layout != "table":  # a table marks one term of a context, and says nothing of the rest
        with db.scratch() as work:
            counts = count_spans(work, corpus)
        db.append("span_counts", counts.with_columns(corpus=pl.lit(name)))
    rows = corpus.with_context().select(
        "term", "gold_ids", "context", "start", "end", position=pl.int_range(pl.len())
    )
    digests = []
    for some in rows.iter_slices(TERMS_AT_ONCE):
        placed = [Placed(each.term or "", *each[1:4]) for each in questions_of(some)]
        for mention in read(placed, [None] * len(placed), tables_of(db), short_forms=True):
            digests.append(
                (mention.text, *(mention.written_out or [None] * 3), *(mention.around or [None] * 4))
            )
    document = (
        pl.when(pl.col("context").is_null())
        .then("position")
        .otherwise(pl.col("position").min().over("context"))
    )
    labels = rows.select("position", "gold_ids", document=document, corpus=pl.lit(name))
    db.append("mentions", pl.DataFrame(digests, _DIGEST, orient="row").hstack(labels))


def stored_mention(row: dict[str, Any], hidden: Hidden) -> Mention:
    """A mention as its digest has it."""
    term, long_form, confidence, origin, heading, nearby, named, beside = (row[name] for name in _DIGEST)
    return Mention(
        term,
        None if long_form is None else WrittenOut(long_form, confidence, origin),
        None if nearby is None else Surroundings(heading, nearby, named or [], beside),
        hidden=hidden,
    )
