"""Kate's disambiguation: the majority label, then a rule about semantic types, then a written order."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.settings import Settings

# What decides, in turn; more is better. The smallest concept id ends the order.
_ORDER = {
    "majority": "votes",
    "source": "has_code",
    "type_rule": "by_rule",
    "case": "by_case",
    "pattern_score": "strength",
    "preferred_name": "is_preferred",
}
# A subconcept match has no counts of its own to give a confidence.
_SUBCONCEPT_STRENGTH = 0.5


def choose(db: Database, candidates: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """The labels of each term, with `rank`, `confidence`, `chosen_by` and `evidence`."""
    if settings.use_training and settings.disambiguation == "learned":
        candidates = candidates.join(_ruled_types(db, candidates), on="term_id", how="left")
    else:
        candidates = candidates.with_columns(choose=pl.lit(None, pl.String))
    is_exact = col("stage") == "exact"
    keys = list(_ORDER.values())
    is_last = col("rank") == pl.len().over("term_id") - 1
    weight = pl.when(col("votes").max().over("term_id") > 0).then("votes").otherwise(1)
    return (
        candidates.lazy()
        .with_columns(
            votes=col("mentions") * is_exact,
            by_rule=col("semantic_types").list.contains(col("choose")).fill_null(False),
            by_case=col("has_same_case") & (col("term_key").str.len_chars() <= 4),
            strength=pl.when(col("stage") == "subconcept").then(_SUBCONCEPT_STRENGTH).otherwise("strength"),
        )
        .sort("term_id", *keys, "label", "key", descending=[False, *[True] * len(keys), False, False])
        .unique(["term_id", "label"], keep="first", maintain_order=True)
        .with_columns(rank=pl.int_range(pl.len()).over("term_id"))
        .with_columns(
            confidence=(col("strength") * weight / weight.sum().over("term_id")).round(4),
            chosen_by=pl.coalesce(
                pl.when(is_last).then(pl.lit("only_candidate")),
                *(pl.when(col(key) != col(key).shift(-1)).then(pl.lit(name)) for name, key in _ORDER.items()),
                pl.lit("order"),
            ),
            unmatched_word_mask=pl.lit(None, pl.Int64),
        )
        .with_columns(
            evidence=pl.concat_str(
                "evidence",
                pl.when(col("mentions") > 0).then(pl.format("Training mentions so labelled: {}", "mentions")),
                pl.when(col("rank") == 0, chosen_by="order").then(pl.lit("Tied with the next candidate")),
                separator=". ",
                ignore_nulls=True,
            )
        )
        .collect()
    )


def _ruled_types(db: Database, candidates: pl.DataFrame) -> pl.DataFrame:
    """For each term that a rule fits, the type to `choose`."""
    types = candidates.select("term_id", "semantic_types").explode("semantic_types").drop_nulls().unique()
    shown = types.group_by("term_id").agg("semantic_types").filter(col("semantic_types").list.len() > 1)
    db.put("shown_types", shown)
    return db.run("normalize/type_rules")
