"""Teach the chooser without labels: the vocabulary's own names, held out, are free examples."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.derive import fitting
from cterm.normalize.ranker import stored_weights
from cterm.settings import Settings

SYNTHETIC_EXAMPLES = 4_000
# With fewer concepts than this there is too little to confuse, and the priors stay.
FEWEST_CONCEPTS = 1_000
# Made-up terms move the weights less than real mentions do.
_VARIANCE = 0.4


def fit_on_synthetic_examples(db: Database) -> None:
    """Store the chooser's weights for this vocabulary."""
    weights = stored_weights(db, trained=False)
    if int(db.meta()["concept_count"]) >= FEWEST_CONCEPTS:
        rows = synthetic_rows(db)
        weights = fitting.fit(rows, weights, _VARIANCE) if rows.height else weights
    fitting.store(db, weights, "vocabulary")


def synthetic_rows(db: Database) -> pl.DataFrame:
    """The labelled candidates of the synthetic examples."""
    terms = db.run("derive/synthetic_examples", size=SYNTHETIC_EXAMPLES)
    if terms.is_empty():
        return terms
    db.run("derive/hidden_words", origin="vocabulary")
    rows = fitting.candidates_of(db, terms, Settings(use_training=False))
    # Where the concept itself is out of reach, a broader one is as right as none.
    is_broader = (col("f_broader") > 0) & col("extra_marker").is_null() & col("trigger").is_null()
    return (
        rows.filter(~(col("stage") == "exact").any().over("term_id"))
        .with_columns(none_is_right=~col("is_right").any().over("term_id"))
        .with_columns(is_right=col("is_right") | (col("none_is_right") & is_broader), counts=1.0)
    )
