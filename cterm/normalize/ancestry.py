"""Where no candidate is likely, prefer the concept that most of them are a kind of.

"Nephropathy" resembles a dozen nephropathies and is none of them, but they are nearly all kidney diseases.
"""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.guards import DOUBTFUL, WRONG
from cterm.settings import DEFAULT_MIN_CONFIDENCE, Settings

# What a candidate's share counts for one level up. Chosen on the training splits.
_DECAY = 0.55


def with_common_ancestors(
    db: Database, ranked: pl.DataFrame, shares: pl.DataFrame, settings: Settings
) -> pl.DataFrame:
    """The ranked candidates, with such a concept put first where there is one. It stays doubtful."""
    doubtful = ranked.filter(
        col("rank") == 0, col("confidence") < DEFAULT_MIN_CONFIDENCE, col("cap") > WRONG, col("stages") > 0
    ).select("term_id", "reading_id", best="label", least="confidence")
    placed = shares.join(doubtful, on="term_id")
    if not placed["is_placed"].any():
        return ranked
    db.put("shares", placed.select("term_id", "label", "share", "best"))
    found = db.run("normalize/ancestor", decay=_DECAY, is_bounded=bool(settings.within)).join(
        doubtful, on="term_id"
    )
    others = ranked.join(found, on=["term_id", "label"], how="anti")
    ancestors = found.select(
        *("term_id", "reading_id", "label", "name", "semantic_types"),
        rank=-1,
        stage=pl.lit("approximate"),
        chosen_by=pl.lit("hierarchy"),
        name_relation=pl.lit("broader"),
        matched_name="name",
        confidence=pl.max_horizontal(col("share").clip(None, DOUBTFUL).round(4), "least"),
        evidence=pl.format(
            "No name is near enough, but {} of the candidates are this concept or kinds of it", "kinds"
        ),
    )
    return (
        pl.concat([others, ancestors], how="diagonal_relaxed")
        .sort("term_id", "rank")
        .with_columns(rank=pl.int_range(pl.len()).over("term_id"))
    )
