"""The learned chooser: score the candidates, and turn the scores into probabilities.

The candidates of a term compete with each other and with "no concept", whose score is 0. A candidate's
confidence is its share of exp(score): a conditional logit model.
"""

from collections.abc import Mapping

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.features import FEATURES
from cterm.normalize.guards import IS_EXPLAINED, guarded
from cterm.settings import Settings

# With `to`, a candidate without a wanted code yields to one with, if that scores within this of it.
_CODE_PREFERENCE = 3.0
_SOUND = 0.55


def stored_weights(db: Database, *, trained: bool) -> dict[str, float]:
    """The weights in the database, over the priors."""
    rows = db.query("SELECT feature, weight, origin FROM chooser ORDER BY origin DESC")
    usable = rows.filter((col("origin") != "training") | trained).drop("origin")
    return {feature.name: feature.prior for feature in FEATURES} | dict(usable.iter_rows())


def best_names(rows: pl.DataFrame, weights: Mapping[str, float]) -> pl.DataFrame:
    """Add `score`, and keep for each reading and label the name that scores best."""
    score = pl.sum_horizontal(
        col(f"f_{feature.name}").cast(pl.Float64) * weights[feature.name] for feature in FEATURES
    )
    scored = rows.with_columns(score=score.round(6))
    order = scored.select("reading_id", "label", "score", "key").with_row_index()
    best = order.sort("score", "key", descending=[True, False]).unique(["reading_id", "label"], keep="first")
    return scored[best["index"].sort()]


def choose(rows: pl.DataFrame, weights: Mapping[str, float], settings: Settings) -> pl.DataFrame:
    """The best labels of each term, with `rank`, `confidence`, `chosen_by` and `evidence`.

    Ties go to the smallest concept id.
    """
    score = col("score")
    rival = score.filter("has_code").max().over("term_id")
    yields = ~col("has_code") & (score - rival).is_between(-_CODE_PREFERENCE, _CODE_PREFERENCE)
    odds = (score - pl.when(yields).then(_CODE_PREFERENCE).otherwise(0)).exp()
    ranked = (
        best_names(rows, weights)
        .lazy()
        .with_columns(odds=odds)
        .with_columns(
            share=(
                col("odds").sum().over("term_id", "label") / (1 + col("odds").sum().over("term_id"))
            ).round(9)
        )
        .sort(
            "term_id", "share", "label", "score", "reading_id", descending=[False, True, False, True, False]
        )
        .unique(["term_id", "label"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(pl.len()).over("term_id"), rivals=pl.len().over("term_id") - 1)
        .filter(col("rank") < max(settings.top, 2))
    )
    # A short form's concept is no surer than its sense, unless the short form itself names that concept.
    sense = pl.when(col("is_written_out") & ~col("is_named_as_written")).then("long_form_confidence")
    # The majority label always comes first, but it is no surer than its share of the mentions.
    agreed = pl.when(col("stage") == "exact", col("mentions") > 0).then(
        (col("mentions") + 0.5) / (col("all_mentions") + 0.5)
    )
    # The best candidate, if it is the term without its usual modifiers, is a sound broader concept even
    # when narrower ones take some of its share.
    is_sound = (
        (col("rank") == 0) & (col("f_broader") > 0) & (col("lost_rarities") + col("lost_unknowns") == 0)
    )
    share = pl.max_horizontal("share", pl.when(is_sound, col("term_cover") > 0.15).then(_SOUND))
    is_tied = (col("share") == col("share").shift(-1)) & (col("rivals") > 0)
    chosen = guarded(ranked).with_columns(
        confidence=pl.min_horizontal(share, "cap", sense, agreed).round(4),
        chosen_by=pl.when(is_tied).then(pl.lit("order")).otherwise(pl.lit("chooser")),
        unmatched_word_mask=pl.when(~IS_EXPLAINED | (col("lost_markers") > 0)).then("unmatched_word_mask"),
    )
    return _explained(chosen.collect(), weights)


def _explained(rows: pl.DataFrame, weights: Mapping[str, float]) -> pl.DataFrame:
    """Add to the evidence the features that did most to put the best candidate ahead of the next."""
    first = rows.filter(rank=0).join(rows.filter(rank=1), on="term_id", suffix="_next").lazy()
    leads = first.select(
        "term_id",
        *(((col(f"f_{f.name}") - col(f"f_{f.name}_next")) * weights[f.name]).alias(f.name) for f in FEATURES),
    )
    reasons = (
        leads.unpivot(index="term_id")
        .filter(col("value") > 0.05)
        .sort("value", "variable", descending=[True, False])
        .group_by("term_id", maintain_order=True)
        .head(3)
        .select(
            "term_id",
            reason=pl.format(
                "{} (+{})",
                col("variable").replace_strict({f.name: f.meaning for f in FEATURES}),
                col("value").round(1),
            ),
        )
        .group_by("term_id")
        .agg(col("reason").str.join("; "))
        .with_columns(rank=pl.lit(0, pl.Int64))
        .collect()
    )
    is_tied = (col("rank") == 0) & (col("chosen_by") == "order")
    return rows.join(reasons, on=["term_id", "rank"], how="left").with_columns(
        evidence=pl.concat_str(
            pl.when("is_written_out").then(pl.format('Read as "{}"', "text")),
            "evidence",
            pl.when(col("mentions") > 0).then(pl.format("Training mentions so labelled: {}", "mentions")),
            pl.format("Ahead of the next on: {}", "reason"),
            pl.when(is_tied).then(pl.lit("Tied with the next candidate")),
            pl.format("Held back: {}", "doubt"),
            separator=". ",
            ignore_nulls=True,
        ),
        stage=pl.when("is_written_out").then(pl.lit("shortform")).otherwise("stage"),
    )
