"""Teach the ranker without labels: the vocabulary's own names, held out, are free examples."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.derive import fitting
from cterm.normalize.features import BROADER_FEATURES, COULD_BE_BROADER, matrix
from cterm.normalize.ranker import stored_weights
from cterm.settings import Settings

SYNTHETIC_EXAMPLES = 4_000
# With fewer concepts than this there is too little to confuse, and the priors stay.
FEWEST_CONCEPTS = 1_000
# Made-up terms move the weights less than real mentions do.
_VARIANCE = 0.4


def derive_ranker(db: Database) -> None:
    """Store the ranker's weights for this vocabulary."""
    weights = stored_weights(db, trained=False)
    if int(db.meta()["concept_count"]) >= FEWEST_CONCEPTS:
        rows = synthetic_rows(db)
        if rows.height:
            weights = _fit_broader(db, rows, fitting.fit(rows, weights, _VARIANCE))
    fitting.store(db, weights, "vocabulary")


def _fit_broader(db: Database, rows: pl.DataFrame, weights: dict[str, float]) -> dict[str, float]:
    """Learn which of the names inside a hidden concept's name are those of its ancestors."""
    ancestors = db.run("derive/synthetic_ancestors")
    inside = (
        rows.filter(COULD_BE_BROADER, col("trigger").is_null())
        .join(ancestors, on="term_id")
        .sort("term_id", "label", "term_cover", "key", descending=[False, False, True, False])
        .unique(["term_id", "label"], keep="first", maintain_order=True)
        .with_columns(
            term_id=pl.int_range(pl.len()),
            is_right=col("above").list.contains(col("label")),
            none_is_right=False,
        )
    )
    if inside.is_empty():
        return weights
    return fitting.fit_choices(matrix(inside, BROADER_FEATURES), inside, BROADER_FEATURES, weights, _VARIANCE)


def synthetic_rows(db: Database) -> pl.DataFrame:
    """The labelled candidates of the synthetic examples."""
    terms = db.run("derive/synthetic_examples", size=SYNTHETIC_EXAMPLES)
    if terms.is_empty():
        return terms
    db.run("derive/hidden_words", origin="vocabulary")
    rows = fitting.candidates_of(db, terms, Settings(use_training=False))
    # Where the concept itself is out of reach, a broader one is as right as none.
    is_broader = COULD_BE_BROADER & (col("head_cover") > 0.75) & col("trigger").is_null()
    return (
        rows.filter(~(col("stage") == "exact").any().over("term_id"))
        .with_columns(none_is_right=~col("is_right").any().over("term_id"))
        .with_columns(is_right=col("is_right") | (col("none_is_right") & is_broader), counts=1.0)
    )
