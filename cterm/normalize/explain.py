"""Explain: put into words how a term became a name, what weighed for and against it, and why others lost."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from cterm.db.session import Database
from cterm.normalize.features import FEATURES

_MEANINGS = pl.Series([f"{whose}{each.meaning}" for whose in ("", "for the loser, ") for each in FEATURES])
# The stage has already said whether the term is a name.
_TELLING = np.array([feature.name not in ("exact", "inexact") for feature in FEATURES])
_SHOWN = 3
_NAME_RELATIONS = {
    "broader": "The vocabulary gives the name as one that the concept covers, not as its synonym",
    "narrower": "The vocabulary gives the name as broader than the concept",
    "related": "The vocabulary gives the name as only related to the concept",
}


def explained(db: Database, ranked: pl.DataFrame, parts: NDArray[np.float64]) -> pl.DataFrame:
    """Complete the `evidence` of the ranker's candidates.

    `parts` is what each feature added to each score.
    """
    rank = ranked["rank"].to_numpy()
    places = np.arange(len(rank))
    has_next = np.append(rank[1:] == 1, False)[: len(rank)]
    # The best is compared with the next, and each other one with the best.
    winner, loser = parts[places - rank], parts[places + has_next]
    own = parts * _TELLING * (rank == 0)[:, None]
    is_first = col("rank") == 0
    reached = ranked.filter(
        is_first, col("swaps") + col("slips") + col("typos") + col("near_words") + col("look_alikes") > 0
    )
    changes = pl.DataFrame(schema={"term_id": pl.Int64, "word_changes": pl.String})
    if reached.height:
        db.put("reached", reached.select("term_id", "reading_id", "bag"))
        changes = db.run("normalize/word_changes")
    reasons = {
        "pros": _weightiest(own, "+"),
        "cons": _weightiest(-own, "-"),
        "leads": _weightiest(winner - loser, "+", is_losers=winner < -loser),
    }
    evidence = pl.concat_str(
        pl.when("is_written_out").then(pl.format('Read as "{}"', "text")),
        "evidence",
        pl.when(is_first, col("stage") == "approximate").then("It reads " + col("word_changes")),
        col("name_relation").replace_strict(_NAME_RELATIONS, default=None),
        pl.when(col("mentions") > 0).then(pl.format("Training mentions so labelled: {}", "mentions")),
        "For: " + col("pros"),
        "Against: " + col("cons"),
        pl.when(is_first, col("broadening").is_not_null(), col("unmatched_word_mask") > 0).then(
            pl.format(
                "Without such words a name is an ancestor's {}% of the time",
                (100 * col("broadening")).round().cast(pl.Int64),
            )
        ),
        pl.when("is_fallback").then(pl.lit("No nearer candidate is sure enough")),
        pl.when(is_first).then(pl.lit("Ahead of the next on: ")).otherwise(pl.lit("Behind the best on: "))
        + col("leads"),
        pl.when(is_first, chosen_by="order").then(pl.lit("Tied with the next candidate")),
        "Held back: " + col("doubt"),
        separator=". ",
        ignore_nulls=True,
    )
    return (
        ranked.with_columns(**reasons)
        .join(changes, on="term_id", how="left", maintain_order="left")
        .with_columns(
            evidence=evidence, stage=pl.when("is_written_out").then(pl.lit("shortform")).otherwise("stage")
        )
    )


def _weightiest(
    parts: NDArray[np.float64], sign: str, is_losers: NDArray[np.bool_] | None = None
) -> pl.Series:
    """For each row, the features that add most, with what they add; null if none adds much."""
    parts, places, columns = parts.copy(), np.arange(len(parts)), []
    for number in range(_SHOWN):
        best = parts.argmax(axis=1)
        columns += [
            _MEANINGS.gather(
                best if is_losers is None else best + len(FEATURES) * is_losers[places, best]
            ).alias(f"m{number}"),
            pl.Series(f"w{number}", parts[places, best].round(1)),
        ]
        parts[places, best] = 0
    texts = (
        pl.when(col(f"w{number}") >= 0.2).then(pl.format(f"{{}} ({sign}{{}})", f"m{number}", f"w{number}"))
        for number in range(_SHOWN)
    )
    return (
        pl.DataFrame(columns)
        .select(pl.concat_str(texts, separator="; ", ignore_nulls=True).replace("", None))
        .to_series()
    )
