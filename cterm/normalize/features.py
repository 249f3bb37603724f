"""What the chooser knows about a candidate.

A candidate's score is the sum of its features times their weights. The weights here are the priors:
a build moves them by practice on the vocabulary's own synonyms, and `train` by labelled mentions.
"""

from dataclasses import dataclass

import polars as pl
from polars import col

from cterm.settings import STAGES
from cterm.shortforms.ordinary import ordinary_words

ALIGNMENT = pl.Schema(
    {"reading_id": pl.Int64(), "bag": pl.String()}
    | dict.fromkeys(["contrast", "trigger", "extra_marker", "extra_word"], pl.String())
    | dict.fromkeys(["unmet", "covered", "term_words"], pl.Int64())
    | dict.fromkeys(
        [
            *("term_cover", "core_cover", "term_gap", "term_gap_weight", "head_cover", "likeness"),
            *("name_cover", "name_gap", "name_gap_weight", "extra_words", "extra_words_nearby"),
            *("swaps", "slips", "typos", "near_words", "look_alikes"),
            *("lost_markers", "lost_unknowns", "lost_rarities"),
        ],
        pl.Float64(),
    )
)


@dataclass(frozen=True)
class Feature:
    """A number about a candidate, its prior weight, and how an explanation puts it."""

    name: str
    prior: float
    meaning: str
    value: pl.Expr


_EXACT = col("stage") == "exact"
_SHORT = col("term_key").str.len_chars() <= 4
_PHRASE = col("term_key").str.contains(" ", literal=True)
_DOSE = r"\d ?(mg|mcg|g|ml|meq|mmol|units?|iu)\b"
_TRAINED = col("mentions") > 0
_DEFINED = col("long_form_origin") == "definition"
_SENSE = pl.when(~_DEFINED).then("long_form_confidence")
_WRITTEN_OUT = col("is_written_out")
_PRODUCT = col("term_cover") * col("name_cover")


def _exact(value: pl.Expr) -> pl.Expr:
    return pl.when(_EXACT).then(value)


def _inexact(value: pl.Expr) -> pl.Expr:
    return pl.when(~_EXACT).then(value)


# fmt: off
FEATURES = [Feature(*row) for row in [
    ("exact", 3.0, "the term is a name", _EXACT),
    ("exact_preferred", 1.5, "it is the preferred name", _exact(col("is_preferred"))),
    ("exact_like_preferred", 1.0, "the preferred name has the term's words", _exact(col("like_preferred"))),
    ("exact_inexact", -1.5, "the name is only a related synonym", _exact(col("is_inexact"))),
    ("exact_synonyms", 0.3, "the concept has many names", _exact(col("synonyms").log1p())),
    ("exact_short", -1.0, "the term is very short", _exact(_SHORT & ~_TRAINED & ~col("is_preferred"))),
    ("other_case", -2.0, "a short name in another case", _exact(_SHORT & ~col("has_same_case") & ~_TRAINED & col("is_capitals"))),
    ("ordinary_word", -4.0, "an ordinary word, not the short form", _exact(col("is_ordinary") & ~_TRAINED & col("is_capitals"))),
    ("trained", 1.5, "training mentions have this label", _exact(_TRAINED)),
    ("trained_often", 0.5, "many training mentions have it", _exact(col("mentions").log1p())),
    ("trained_minority", -5.0, "most training mentions have another label", _exact(col("mentions") < col("most_mentions"))),
    ("defined", 1.0, "the document defines the short form so", _WRITTEN_OUT & _DEFINED),
    ("defined_otherwise", -5.0, "the document defines the short form", ~_WRITTEN_OUT & _DEFINED & ~_PHRASE),
    ("defined_in_part", -1.0, "the document defines a short form in it", ~_WRITTEN_OUT & _DEFINED & _PHRASE),
    ("sense", 1.0, "how likely this sense of the short form is", pl.when(_WRITTEN_OUT).then(_SENSE.clip(0.01).log())),
    ("sense_known", -1.5, "the short form has a likely sense", pl.when(~_WRITTEN_OUT).then(_SENSE)),
    ("sense_in_context", -5.0, "the context gives the short form a sense", pl.when(~_WRITTEN_OUT & col("has_context")).then(_SENSE)),
    ("short_form_agrees", 3.0, "the short form is a name of it too", _WRITTEN_OUT & col("is_named_as_written")),
    ("inexact", -7.0, "the term is not a name", ~_EXACT),
    ("one_edit", 2.5, "a learned pattern leads to the name", col("by_edit")),
    ("two_edits", 1.0, "two learned patterns lead to the name", col("by_double_edit")),
    ("same_words", 1.5, "the name has the same words", col("by_reorder")),
    ("mended", 1.5, "one slip of the keys explains the difference", col("by_slip")),
    ("same_subconcepts", 0.5, "the subconcepts are the same", col("by_subconcept")),
    ("term_cover", 2.0, "how much of the term the name covers", col("term_cover")),
    ("core_cover", 1.0, "how much it covers of the term's words that cannot be dropped", col("core_cover")),
    ("name_cover", 2.0, "how much of the name the term covers", col("name_cover")),
    ("both_cover", 2.0, "how much they cover of each other", _PRODUCT),
    ("concept_cover", 1.5, "how much of the term all the concept's names cover", col("concept_cover")),
    ("words_differ", 0.0, "each side has a word that the other lacks", col("extra_word").is_not_null() & (col("unmet") > 0)),
    ("likeness", 1.0, "how alike the letters are", col("likeness")),
    ("behind_best", -2.0, "another name is nearer", col("behind_best")),
    ("term_gap", -0.2, "words of the term are left over", col("term_gap").clip(0, 4)),
    ("term_gap_weight", -0.2, "rare words of the term are left over", col("term_gap_weight").log1p()),
    ("name_gap", -0.7, "the name has other words", col("name_gap").clip(0, 4)),
    ("name_gap_weight", -0.3, "the name has other rare words", col("name_gap_weight").log1p()),
    ("name_inside", 1.5, "every word of the name is in the term", _inexact(col("extra_word").is_null() & col("extra_marker").is_null())),
    ("ends_term", 0.3, "the name ends the term", _inexact(col("term_key").str.ends_with(col("key")))),
    ("starts_term", 0.0, "the name starts the term", _inexact(col("term_key").str.starts_with(col("key")))),
    ("ends_name", 0.0, "the term ends the name", _inexact(col("key").str.ends_with(col("term_key")))),
    ("starts_name", 0.0, "the term starts the name", _inexact(col("key").str.starts_with(col("term_key")))),
    ("term_inside", 0.0, "every word of the term is in the name", col("unmet") == 0),
    ("broader", 1.5, "the name is the term without its modifiers", col("extra_word").is_null() & (col("unmet") > 0) & (col("head_cover") > 0.75)),
    ("head", 1.0, "the name has the term's head word", col("head_cover")),
    ("concept_lacks", -0.5, "no name of the concept has some words of the term", col("concept_gap")),
    ("optional_words", 0.7, "other names of the concept lack the name's extra word", col("is_extra_optional")),
    ("swaps", 0.0, "words differ by a learned swap", col("swaps")),
    ("slips", 0.5, "a word has letters turned or doubled", col("slips")),
    ("typos", 0.0, "a word is one letter off", col("typos")),
    ("near_words", 0.0, "a word has another ending or a weak swap", col("near_words")),
    ("look_alikes", -0.5, "a word only looks like the term's", col("look_alikes")),
    ("contrast", -1.0, "the words are a learned contrast", _inexact(col("contrast").is_not_null())),
    ("extra_marker", -1.5, "the name has a number, letter, side or negation of its own", _inexact(col("extra_marker").is_not_null())),
    ("lost_markers", -0.3, "a number, letter or side of the term is left over", col("lost_markers").clip(0, 2)),
    ("lost_dose", 5.0, "what is left over is a dose", (col("lost_markers") > 1) & col("extra_word").is_null() & col("term_key").str.contains(_DOSE)),
    ("lost_unknowns", -0.5, "an unknown word is left over", col("lost_unknowns").clip(0, 2)),
    ("lost_rarities", -0.5, "a word that is no usual modifier is left over", col("lost_rarities").clip(0, 2)),
    ("one_word", 0.0, "the term is a single word", col("term_words") == 1),
    ("preferred", 0.2, "the name is the preferred one", _inexact(col("is_preferred"))),
    ("like_preferred", 0.5, "the preferred name is like the term", _inexact(col("like_preferred"))),
    ("related_name", -0.3, "the name is only a related synonym", _inexact(col("is_inexact"))),
    ("short_name", -1.5, "the name is very short", _inexact(col("key").str.len_chars() <= 4) & (col("is_capitals") | ~col("in_vocabulary"))),
    ("synonyms", 0.2, "the concept has many names", _inexact(col("synonyms").log1p())),
    ("near_names", 0.3, "several of its names are near", _inexact(col("near_names").log())),
    ("near_mention", 0.0, "the name is a training mention", _inexact(_TRAINED)),
    ("near_minority", -1.0, "that mention mostly has another label", _inexact(col("mentions") < col("most_mentions"))),
    ("several_concepts", -1.0, "the label is several concepts", _inexact(col("label").str.contains("\x1f", literal=True))),
    ("concept_trained", 0.5, "the concept occurs in training", col("concept_mentions") > 0),
    ("concept_common", 0.1, "the concept is common in training", col("concept_mentions").log1p()),
    ("exact_trained_concept", 0.0, "the concept with this name occurs in training", _exact(col("concept_mentions") > 0)),
    ("type_prior", 0.5, "its semantic type is usual in training", col("type_prior")),
    ("type_by_heading", 0.5, "its semantic type goes with the heading", col("type_by_heading")),
    ("type_by_nearby", 0.5, "its semantic type goes with the nearby words", col("type_by_nearby")),
    ("in_document", 1.0, "the document names the concept elsewhere", col("is_in_document")),
    ("inexact_in_document", 0.0, "the document names this near concept", _inexact(col("is_in_document"))),
    ("beside", 8.0, "the document puts the name in brackets beside the term", col("by_document") & (col("key") == col("beside"))),
    ("short_for", 6.0, "the term could be short for this name in the document", col("by_document") & col("key").ne_missing(col("beside"))),
    ("words_nearby", 0.7, "the name's other words stand near the term", col("extra_words_nearby").clip(0, 2)),
]]
# fmt: on
# Promises, not estimates: the majority label is tried first, and a short form's context wins.
FIXED = {"trained_minority", "defined_otherwise", "sense_in_context"}
NAMES = [feature.name for feature in FEATURES]


def _word_overlap(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """The Jaccard index of two texts' words, each cut to five letters."""
    ours, theirs = (
        text.str.replace_all(r"(\w{5})\w+", "$1").str.extract_all(r"\w+") for text in (one, other)
    )
    return ours.list.set_intersection(theirs).list.len() / ours.list.set_union(theirs).list.len().clip(1)


def describe(candidates: pl.DataFrame, alignments: pl.DataFrame | None, terms: pl.DataFrame) -> pl.DataFrame:
    """One row for each reading, label and key, with a column `f_NAME` for each feature."""
    aligned = (pl.DataFrame(schema=ALIGNMENT) if alignments is None else alignments).lazy().cast(ALIGNMENT)
    context = terms.lazy().select(
        "term_id",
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
    as_written = rows.filter(_EXACT & ~_WRITTEN_OUT).select("term_id", "label", is_named_as_written=True)
    return (
        rows.lazy()
        .join(of_concept.lazy(), on="concept")
        .join(as_written.lazy().unique(), on=["term_id", "label"], how="left")
        .with_columns(
            *(((col("stages") & 2**place) > 0).alias(f"by_{stage}") for place, stage in enumerate(STAGES)),
            col("is_named_as_written").fill_null(False),
            is_capitals=col("matched_name") == col("matched_name").str.to_uppercase(),
            is_ordinary=col("term_key").is_in(ordinary_words())
            & (col("text") != col("text").str.to_uppercase()),
            all_mentions=col("mentions").sum().over("text_id"),
            most_mentions=col("mentions").max().over("text_id"),
            concept_gap=(col("term_words").clip(0, 50) - col("concept_covered").bitwise_count_ones()).clip(
                0, 3
            ),
            is_extra_optional=col("extra_word").is_not_null() & (col("extra_word_kinds") > 1),
            like_preferred=_word_overlap(col("term_key"), col("name").str.to_lowercase()),
            behind_best=_PRODUCT.max().over("reading_id") - _PRODUCT,
        )
        .with_columns(
            feature.value.cast(pl.Float32).fill_null(0).round(4).alias(f"f_{feature.name}")
            for feature in FEATURES
        )
        .collect()
    )
