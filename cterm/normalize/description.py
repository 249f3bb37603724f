"""Gather what is known about each candidate."""

import polars as pl
from polars import col

from cterm.normalize.features import BOTH_COVER, IS_EXACT, IS_WRITTEN_OUT
from cterm.settings import STAGES
from cterm.shortforms.ordinary import ordinary_words

ALIGNMENT = pl.Schema(
    {"reading_id": pl.Int64(), "bag": pl.String()}
    | dict.fromkeys(["contrast", "trigger", "extra_marker", "extra_word", "other_known_word"], pl.String())
    | dict.fromkeys(["unmatched_word_mask", "covered", "term_words"], pl.Int64())
    | dict.fromkeys(
        [
            *("term_cover", "core_cover", "term_gap", "term_gap_weight", "head_cover", "likeness"),
            *("name_cover", "name_gap", "name_gap_weight", "extra_words", "extra_words_nearby"),
            *("swaps", "slips", "typos", "near_words", "look_alikes"),
            *("lost_markers", "lost_unknowns", "lost_rarities", "broadening", "half_met"),
        ],
        pl.Float64(),
    )
)


def word_overlap(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """The Jaccard index of two texts' words, each cut to five letters."""
    ours, theirs = (text.str.extract_all(r"\w+").list.eval(pl.element().str.head(5)) for text in (one, other))
    return ours.list.set_intersection(theirs).list.len() / ours.list.set_union(theirs).list.len().clip(1)


def _kinship(rows: pl.DataFrame) -> pl.LazyFrame:
    """How each concept lies to the reading's other candidates: how many are under it and over it."""
    labels = (
        rows.lazy().select("concept", "reading_id", "label", "ancestors", "is_in_document").unique("concept")
    )
    above = labels.filter(pl.len().over("reading_id") > 1).explode("ancestors").drop_nulls("ancestors")
    links = above.join(labels, left_on=["reading_id", "ancestors"], right_on=["reading_id", "label"])
    return (
        pl.concat(
            [
                links.select(concept="concept_right", below=1, kin_named="is_in_document"),
                links.select("concept", over=1, kin_named="is_in_document_right"),
            ],
            how="diagonal",
        )
        .group_by("concept")
        .agg(
            rivals_below=col("below").sum(), rivals_above=col("over").sum(), kin_named=col("kin_named").any()
        )
    )


def describe(candidates: pl.DataFrame, alignments: pl.DataFrame | None, terms: pl.DataFrame) -> pl.DataFrame:
    """One row for each reading, label and key, with the facts that the features read."""
    aligned = (pl.DataFrame(schema=ALIGNMENT) if alignments is None else alignments).lazy().cast(ALIGNMENT)
    context = terms.lazy().select(
        "term_id",
        "long_form",
        "long_form_origin",
        "long_form_confidence",
        "beside",
        has_context=col("nearby").list.len() > 0,
    )
    rows = (
        candidates.lazy()
        .join(aligned, on=["reading_id", "bag"], how="left")
        .join(context, on="term_id")
        .with_columns(
            concept=pl.struct("reading_id", "label").hash(), text_id=pl.struct("reading_id", "key").hash()
        )
        .collect()
    )
    of_concept = rows.group_by("concept").agg(
        concept_cover=col("term_cover").max(),
        concept_covered=col("covered").bitwise_or(),
        near_names=col("bag").hash().n_unique(),
        extra_word_kinds=col("extra_word").hash().n_unique(),
    )
    liked = (
        rows.lazy()
        .select("concept", "term_key", "name")
        .unique("concept")
        .select("concept", like_preferred=word_overlap(col("term_key"), col("name").str.to_lowercase()))
    )
    as_written = rows.filter(IS_EXACT & ~IS_WRITTEN_OUT).select("term_id", "label", is_named_as_written=True)
    return (
        rows.lazy()
        .join(of_concept.lazy(), on="concept")
        .join(liked, on="concept")
        .join(_kinship(rows), on="concept", how="left")
        .with_columns(is_placed=col("ancestors").list.len() > 0)
        .drop("ancestors")
        .join(as_written.lazy().unique(), on=["term_id", "label"], how="left")
        .with_columns(
            *(((col("stages") & 2**place) > 0).alias(f"by_{stage}") for place, stage in enumerate(STAGES)),
            col("is_named_as_written").fill_null(False),
            is_inexact=col("name_relation") != "same",
            is_capitals=col("matched_name") == col("matched_name").str.to_uppercase(),
            is_ordinary=col("term_key").is_in(ordinary_words())
            & (col("text") != col("text").str.to_uppercase()),
            all_mentions=col("mentions").sum().over("text_id"),
            most_mentions=col("mentions").max().over("text_id"),
            concept_gap=(col("term_words").clip(0, 50) - col("concept_covered").bitwise_count_ones()).clip(
                0, 3
            ),
            is_extra_optional=col("extra_word").is_not_null() & (col("extra_word_kinds") > 1),
            behind_best=BOTH_COVER.max().over("reading_id") - BOTH_COVER,
        )
        .collect()
    )
