"""Teach the chooser without labels: the vocabulary's own names, held out, are free examples."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.learn import fitting
from cterm.normalize.chooser import stored_weights
from cterm.settings import Settings

PRACTICE_TERMS = 4_000
# With fewer concepts than this there is too little to confuse, and the priors stay.
FEWEST_CONCEPTS = 1_000
# Made-up terms move the weights less than real mentions do.
_VARIANCE = 0.4


def practise(db: Database) -> None:
    """Store the chooser's weights for this vocabulary."""
    weights = stored_weights(db, trained=False)
    if int(db.meta()["concept_count"]) >= FEWEST_CONCEPTS:
        rows = practice_rows(db)
        weights = fitting.fit(rows, weights, _VARIANCE) if rows.height else weights
    fitting.store(db, weights, "vocabulary")


def practice_rows(db: Database) -> pl.DataFrame:
    """The labelled candidates of the practice terms."""
    terms = db.run("learn/practice_terms", size=PRACTICE_TERMS)
    if terms.is_empty():
        return terms
    db.run("learn/hidden_words", origin="vocabulary")
    rows = fitting.candidates_of(db, terms, Settings(use_training=False))
    # Where the concept itself is out of reach, a broader one is as right as none.
    is_broader = (col("f_broader") > 0) & col("extra_marker").is_null() & col("trigger").is_null()
    return (
        rows.filter(~(col("stage") == "exact").any().over("term_id"))
        .with_columns(none_is_right=~col("is_right").any().over("term_id"))
        .with_columns(is_right=col("is_right") | (col("none_is_right") & is_broader), counts=1.0)
    )
