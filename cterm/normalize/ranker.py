"""Choose: score the candidates, and turn the scores into probabilities.

The candidates of a term compete with each other and with "no concept", whose score is 0. A candidate's
confidence is its share of exp(score): a conditional logit model. For one that leaves words of the term
over, it comes from the odds that the concept is truly broader.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cterm.db.session import Database
from cterm.normalize.description import word_overlap
from cterm.normalize.features import BROADER_FEATURES, COULD_BE_BROADER, FEATURES, Feature, matrix
from cterm.normalize.guards import IS_EXPLAINED, guarded
from cterm.settings import Settings

Array = NDArray[np.float64]

# With `to`, a candidate without a wanted code yields to one with, if that scores within this of it.
_CODE_PREFERENCE = 3.0
# A broader concept is looked for among this many of the best candidates.
_FALLBACKS = 8
# A wrong concept is worse than none, so a broader one needs these odds to reach a confidence of 0.5. Where
# the words left over all but always broaden a name, as those of severity do, the odds count in its favour.
_BROADER_ODDS = 8.0
_AGAINST_BROADER = (
    pl.when(col("broadening") >= 0.9)
    .then(0.3)
    # After a side comes a site: "right lower lobe pneumonia".
    .when(col("term_key").str.contains("^(left|right|bilateral) "), col("term_key").str.ends_with(col("key")))
    .then(1.0)
    .otherwise(_BROADER_ODDS)
)
# Near the precision of each kind of untrained answer on the training splits, at its surest.
_EXACT_CEILING, _INEXACT_CEILING, _BROADER_CEILING = 0.96, 0.92, 0.8


def stored_weights(db: Database, *, trained: bool) -> dict[str, float]:
    """The weights in the database, over the priors."""
    rows = db.query("SELECT feature, weight, origin FROM chooser ORDER BY origin DESC")
    usable = {name: weight for name, weight, origin in rows.iter_rows() if trained or origin != "training"}
    return {feature.name: feature.prior for feature in (*FEATURES, *BROADER_FEATURES)} | usable


def weighed(rows: pl.DataFrame, features: list[Feature], weights: Mapping[str, float]) -> Array:
    """What each feature adds to each candidate's score."""
    parts: Array = matrix(rows, features) * np.array([weights[feature.name] for feature in features])
    return parts


def best_names(rows: pl.DataFrame, scores: Array) -> pl.DataFrame:
    """For each reading and label, the name that scores best, with its `score` and its `index` in the rows."""
    scored = rows.with_columns(score=scores.round(6)).with_row_index()
    order = scored.select("index", "reading_id", "label", "score", "key")
    best = order.sort("score", "key", descending=[True, False]).unique(["reading_id", "label"], keep="first")
    return scored[best["index"].sort()]


def choose(
    rows: pl.DataFrame, weights: Mapping[str, float], settings: Settings
) -> tuple[pl.DataFrame, Array, pl.DataFrame]:
    """The best labels of each term in order, with `rank`, `confidence` and `chosen_by`; their weighed
    features; and the `share` of every label.

    Ties go to the smallest concept id.
    """
    parts = weighed(rows, FEATURES, weights)
    best = best_names(rows, parts.sum(axis=1))
    shares = _shares(best)
    first = shares.filter(col("rank") < max(settings.top, _FALLBACKS))
    ranked = best[first["place"]].hstack(first.select("share", "rank"))
    against = ranked.select(_AGAINST_BROADER).to_series().to_numpy()
    is_broader = 1 / (1 + against * np.exp(-weighed(ranked, BROADER_FEATURES, weights).sum(axis=1)))
    chosen = _confident(ranked.with_columns(is_broader=is_broader), settings)
    return chosen, parts[chosen["index"].to_numpy()], shares


def _shares(best: pl.DataFrame) -> pl.DataFrame:
    score = col("score")
    rival = score.filter("has_code").max().over("term_id")
    yields = ~col("has_code") & (score - rival).is_between(-_CODE_PREFERENCE, _CODE_PREFERENCE)
    odds = (score - pl.when(yields).then(_CODE_PREFERENCE).otherwise(0)).exp()
    share = col("odds").sum().over("term_id", "label") / (1 + col("odds").sum().over("term_id"))
    return (
        best.lazy()
        .select(
            "term_id", "label", "score", "reading_id", "is_placed", odds=odds, place=pl.int_range(pl.len())
        )
        .with_columns(share=share.round(9))
        .sort(
            "term_id", "share", "label", "score", "reading_id", descending=[False, True, False, True, False]
        )
        .unique(["term_id", "label"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(pl.len()).over("term_id"))
        .collect()
    )


def _confident(ranked: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Add `confidence`.

    Where the best is under the threshold, a broader concept that passes it comes first.
    """
    is_written_out, has_long_form = col("is_written_out"), col("long_form").is_not_null()
    names_other = word_overlap(col("long_form").str.to_lowercase(), col("name").str.to_lowercase()) == 0
    # A short form's concept is no surer than its sense, unless the short form itself names that concept;
    # and a concept that has only the short form in common with a likely sense gets what that leaves.
    sense = (
        pl.when(is_written_out & ~col("is_named_as_written"))
        .then("long_form_confidence")
        .when(~is_written_out, has_long_form, names_other, ~col("is_preferred"), col("is_rare"), mentions=0)
        .then(1 - col("long_form_confidence"))
    )
    # The majority label always comes first, but it is no surer than its share of the mentions.
    agreed = pl.when(col("stage") == "exact", col("mentions") > 0).then(
        (col("mentions") + 0.5) / (col("all_mentions") + 0.5)
    )
    mask = pl.when(~IS_EXPLAINED | (col("lost_markers") > 0)).then("unmatched_word_mask")
    # Labelled mentions show how far a site lets a concept that it uses stand for a longer term.
    taught = pl.when(col("concept_mentions") > 0).then("share")
    share = (
        pl.when(COULD_BE_BROADER, mask > 0).then(pl.max_horizontal("is_broader", taught)).otherwise("share")
    )
    is_tied = (col("share") == col("share").shift(-1)) & (col("term_id") == col("term_id").shift(-1))
    confidence, passes = col("confidence"), col("confidence") >= settings.threshold
    fallback = passes & (confidence == confidence.max().over("term_id")) & ~passes.first().over("term_id")
    return (
        guarded(ranked.lazy())
        .with_columns(
            confidence=_tempered(pl.min_horizontal(share, "cap", sense, agreed), mask).round(4),
            chosen_by=pl.when(is_tied).then(pl.lit("order")).otherwise(pl.lit("chooser")),
            unmatched_word_mask=mask,
        )
        .with_columns(is_fallback=fallback)
        .sort("term_id", "is_fallback", "rank", descending=[False, True, False])
        .with_columns(rank=pl.int_range(pl.len()).over("term_id"))
        # A runner-up may well be broader, but it is no likelier to be the answer than its share.
        .with_columns(
            confidence=pl.when(rank=0)
            .then(confidence)
            .otherwise(confidence.clip(None, col("share").round(4)))
        )
        .filter(col("rank") < max(settings.top, 2))
        .collect()
    )


def _tempered(share: pl.Expr, mask: pl.Expr) -> pl.Expr:
    """Being the only candidate is not being right: the vocabulary may lack the concept, or hold it twice.

    So the upper half of the scale is shrunk to what such answers reach, unless labelled mentions vouch for
    the concept.
    """
    ceiling = (
        pl.when(col("concept_mentions") > 0)
        .then(1.0)
        .when(stage="exact")
        .then(_EXACT_CEILING)
        .when(mask > 0)
        .then(_BROADER_CEILING)
        .otherwise(_INEXACT_CEILING)
    )
    return pl.min_horizontal(share, 0.5 + (share - 0.5) * (2 * ceiling - 1))
