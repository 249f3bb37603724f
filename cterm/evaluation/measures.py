"""Sum up scored answers. Accuracies, shares, precisions and coverages are percentages."""

import math

import polars as pl

from cterm.evaluation.significance import interval
from cterm.settings import STAGES

MEASURES = ("strict", "any")
BINS = 10
NO_STAGE = "unanswered"

# For precision and calibration every mention counts: one with no gold id is right only if left without.
_IS_RIGHT = pl.col("any").fill_null(pl.col("strict"))


def percent(right: pl.Series) -> float | None:
    """The share that is true, of the values that are not null."""
    return 100 * int(right.sum()) / right.count() if right.count() else None


def accuracy(groups: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Both accuracies, with their 95% intervals, for each group that has mentions."""
    rows = []
    for group, scored in groups.items():
        row: dict[str, object] = {"group": group, "mentions": scored.height}
        for measure in MEASURES:
            counted = scored.drop_nulls(measure)
            low, high = interval(counted[measure], counted["document_id"])
            row[measure] = percent(counted[measure])
            row[f"{measure}_low"] = 100 * low if counted.height else None
            row[f"{measure}_high"] = 100 * high if counted.height else None
        if scored.height:
            rows.append(row)
    return pl.DataFrame(rows)


def by_stage(scored: pl.DataFrame) -> pl.DataFrame:
    """How many mentions each stage answered, and how many of those rightly, in the cascade's order."""
    order = {stage: place for place, stage in enumerate(STAGES)}
    return (
        scored.group_by(pl.col("stage").fill_null(NO_STAGE))
        .agg(mentions=pl.len(), right=_IS_RIGHT.sum())
        .with_columns(
            share=100 * pl.col("mentions") / scored.height,
            precision=100 * pl.col("right") / pl.col("mentions"),
        )
        .sort(pl.col("stage").replace_strict(order, default=len(order)), "stage")
    )


def by_outcome(outcomes: pl.DataFrame) -> pl.DataFrame:
    """How many mentions had each outcome, the commonest first."""
    counts = outcomes.group_by("outcome").agg(mentions=pl.len(), share=100 * pl.len() / outcomes.height)
    return counts.sort("mentions", "outcome", descending=[True, False])


def commonest_errors(outcomes: pl.DataFrame, limit: int) -> pl.DataFrame:
    """The wrong answers, counted by term, label and answer."""
    return (
        outcomes.filter(~pl.col("strict"))
        .group_by(
            pl.col("term").str.to_lowercase().alias("key"), "gold_ids", "concept_ids", maintain_order=True
        )
        .agg(
            pl.len().alias("mentions"), pl.first("term", "gold_names", "name", "stage", "outcome", "evidence")
        )
        .sort("mentions", "key", descending=[True, False], maintain_order=True)
        .select(
            "mentions",
            "term",
            "gold_ids",
            "gold_names",
            "concept_ids",
            "name",
            "stage",
            "outcome",
            "evidence",
        )
        .head(limit)
    )


def precision_and_coverage(scored: pl.DataFrame, threshold: float = 0.0) -> tuple[float | None, float]:
    """Of the answers with a concept at this confidence or more: the share right, and their share of all."""
    answered = _answered(scored).filter(pl.col("confidence") >= threshold)
    return percent(answered["is_right"]), 100 * answered.height / scored.height


def curve(best: pl.DataFrame) -> pl.DataFrame:
    """Precision and coverage at each threshold from 0 to 1, in steps of 0.05."""
    rows = [(step / 20, *precision_and_coverage(best, step / 20)) for step in range(21)]
    return pl.DataFrame(rows, dict.fromkeys(("threshold", "precision", "coverage"), pl.Float64), orient="row")


def calibration(best: pl.DataFrame) -> pl.DataFrame:
    """For each tenth of the confidence scale that has answers: their mean confidence and precision."""
    return (
        _answered(best)
        .group_by(bin=(pl.col("confidence") * BINS).floor().clip(0, BINS - 1))
        .agg(pl.len().alias("mentions"), pl.mean("confidence").round(9), precision=100 * pl.mean("is_right"))
        .sort("bin")
        .select(
            (pl.col("bin") / BINS).round(6).alias("low"),
            ((pl.col("bin") + 1) / BINS).round(6).alias("high"),
            *("mentions", "confidence", "precision"),
        )
    )


def calibration_error(bins: pl.DataFrame) -> float | None:
    """The expected calibration error: the gap between confidence and precision, averaged over answers."""
    gaps = (bins["confidence"] - bins["precision"] / 100).abs() * bins["mentions"]
    return math.fsum(gaps) / float(bins["mentions"].sum()) if bins.height else None


def _answered(scored: pl.DataFrame) -> pl.DataFrame:
    return scored.drop_nulls("concept_id").select("confidence", is_right=_IS_RIGHT)
