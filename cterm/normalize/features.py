"""What the ranker knows about a candidate.

A candidate's score is the sum of its features times their weights. The weights here are the priors. Those
that synthetic examples can teach are what those give on the starter; the rest are our estimates. A build
moves them by the vocabulary's own held-out synonyms, and `train` by labelled mentions.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col


@dataclass(frozen=True)
class Feature:
    """A number about a candidate, its prior weight, and how an explanation puts it."""

    name: str
    prior: float
    meaning: str
    value: pl.Expr


IS_EXACT = col("stage") == "exact"
_SHORT = col("term_key").str.len_chars() <= 4
_PHRASE = col("term_key").str.contains(" ", literal=True)
_DOSE = r"\d ?(mg|mcg|g|ml|meq|mmol|units?|iu)\b"
_TRAINED = col("mentions") > 0
_DEFINED = col("long_form_origin") == "definition"
_SENSE = pl.when(~_DEFINED).then("long_form_confidence")
IS_WRITTEN_OUT = col("is_written_out")
_BROADENING = (col("broadening") / (1 - col("broadening"))).log().clip(-3, 3)
BOTH_COVER = col("term_cover") * col("name_cover")


def _exact(value: pl.Expr) -> pl.Expr:
    return pl.when(IS_EXACT).then(value)


def _inexact(value: pl.Expr) -> pl.Expr:
    return pl.when(~IS_EXACT).then(value)


FEATURES = [
    Feature("exact", 3.0, "the term is a name", IS_EXACT),
    Feature("exact_preferred", 1.5, "it is the preferred name", _exact(col("is_preferred"))),
    Feature(
        "exact_like_preferred", 1.0, "the preferred name has the term's words", _exact(col("like_preferred"))
    ),
    Feature("exact_inexact", -1.5, "the name is only a related synonym", _exact(col("is_inexact"))),
    Feature("exact_synonyms", 0.3, "the concept has many names", _exact(col("synonyms").log1p())),
    Feature("exact_short", -1.0, "the term is very short", _exact(_SHORT & ~_TRAINED & ~col("is_preferred"))),
    Feature(
        "other_case",
        -2.0,
        "a short name in another case",
        _exact(_SHORT & ~col("has_same_case") & ~_TRAINED & col("is_capitals")),
    ),
    Feature(
        "ordinary_word",
        -4.0,
        "an ordinary word, not the short form",
        _exact(col("is_ordinary") & ~_TRAINED & col("is_capitals")),
    ),
    Feature("trained", 1.5, "training mentions have this label", _exact(_TRAINED)),
    Feature("trained_often", 0.5, "many training mentions have it", _exact(col("mentions").log1p())),
    Feature(
        "trained_minority",
        -5.0,
        "most training mentions have another label",
        _exact(col("mentions") < col("most_mentions")),
    ),
    Feature("defined", 1.0, "the document defines the short form so", IS_WRITTEN_OUT & _DEFINED),
    Feature(
        "defined_otherwise",
        -5.0,
        "the document defines the short form",
        ~IS_WRITTEN_OUT & _DEFINED & ~_PHRASE,
    ),
    Feature(
        "defined_in_part",
        -1.0,
        "the document defines a short form in it",
        ~IS_WRITTEN_OUT & _DEFINED & _PHRASE,
    ),
    Feature(
        "sense",
        1.0,
        "how likely this sense of the short form is",
        pl.when(IS_WRITTEN_OUT).then(_SENSE.clip(0.01).log()),
    ),
    Feature("sense_known", -1.5, "the short form has a likely sense", pl.when(~IS_WRITTEN_OUT).then(_SENSE)),
    Feature(
        "sense_in_context",
        -5.0,
        "the context gives the short form a sense",
        pl.when(~IS_WRITTEN_OUT & col("has_context")).then(_SENSE),
    ),
    Feature(
        "short_form_agrees",
        3.0,
        "the short form is a name of it too",
        IS_WRITTEN_OUT & col("is_named_as_written"),
    ),
    Feature("inexact", -9.2, "the term is not a name", ~IS_EXACT),
    Feature("one_edit", 2.9, "a learned pattern leads to the name", col("by_edit")),
    Feature("two_edits", 2.5, "two learned patterns lead to the name", col("by_double_edit")),
    Feature("same_words", 0.4, "the name has the same words", col("by_reorder")),
    Feature("mended", 2.2, "one slip of the keys explains the difference", col("by_slip")),
    Feature("same_subconcepts", -0.7, "the subconcepts are the same", col("by_subconcept")),
    Feature("term_cover", 0.5, "how much of the term the name covers", col("term_cover")),
    Feature(
        "core_cover", 2.3, "how much it covers of the term's words that cannot be dropped", col("core_cover")
    ),
    Feature("name_cover", 1.3, "how much of the name the term covers", col("name_cover")),
    Feature("both_cover", 2.2, "how much they cover of each other", BOTH_COVER),
    Feature("concept_cover", 1.3, "how much of the term all the concept's names cover", col("concept_cover")),
    Feature(
        "words_differ",
        1.7,
        "each side has a word that the other lacks",
        col("extra_word").is_not_null() & (col("unmatched_word_mask") > 0),
    ),
    Feature("likeness", 0.1, "how alike the letters are", col("likeness")),
    Feature("behind_best", -2.4, "another name is nearer", col("behind_best")),
    Feature("term_gap", 0.4, "words of the term are left over", col("term_gap").clip(0, 4)),
    Feature("term_gap_weight", 0.0, "rare words of the term are left over", col("term_gap_weight").log1p()),
    Feature("name_gap", 0.2, "the name has other words", col("name_gap").clip(0, 4)),
    Feature("name_gap_weight", -0.1, "the name has other rare words", col("name_gap_weight").log1p()),
    Feature(
        "name_inside",
        1.4,
        "every word of the name is in the term",
        col("bag").is_not_null() & col("extra_word").is_null() & col("extra_marker").is_null(),
    ),
    Feature("ends_term", 1.3, "the name ends the term", _inexact(col("term_key").str.ends_with(col("key")))),
    Feature(
        "starts_term", -0.3, "the name starts the term", _inexact(col("term_key").str.starts_with(col("key")))
    ),
    Feature("ends_name", -0.7, "the term ends the name", _inexact(col("key").str.ends_with(col("term_key")))),
    Feature(
        "starts_name", -0.8, "the term starts the name", _inexact(col("key").str.starts_with(col("term_key")))
    ),
    Feature("term_inside", 0.5, "every word of the term is in the name", col("unmatched_word_mask") == 0),
    Feature(
        "broader",
        2.1,
        "the name is the term without its modifiers",
        col("extra_word").is_null() & (col("unmatched_word_mask") > 0) & (col("head_cover") > 0.75),
    ),
    Feature("head", 0.5, "the name has the term's head word", col("head_cover")),
    Feature("concept_lacks", -0.4, "no name of the concept has some words of the term", col("concept_gap")),
    Feature(
        "optional_words",
        0.3,
        "other names of the concept lack the name's extra word",
        col("is_extra_optional"),
    ),
    Feature("swaps", 0.1, "words differ by a learned swap", col("swaps")),
    Feature("slips", 0.9, "a word has letters turned or doubled", col("slips")),
    Feature("typos", 0.1, "a word is one letter off", col("typos")),
    Feature("near_words", -0.4, "a word has another ending or a weak swap", col("near_words")),
    Feature("look_alikes", 0.8, "a word only looks like the term's", col("look_alikes")),
    Feature("contrast", -2.0, "the words are a learned contrast", _inexact(col("contrast").is_not_null())),
    Feature(
        "extra_marker",
        -0.7,
        "the name has a number, letter, side or negation of its own",
        _inexact(col("extra_marker").is_not_null()),
    ),
    Feature(
        "lost_markers",
        -1.3,
        "a number, letter or side of the term is left over",
        col("lost_markers").clip(0, 2),
    ),
    Feature(
        "lost_dose",
        6.2,
        "what is left over is a dose",
        (col("lost_markers") > 1)
        & col("term_key").str.starts_with(col("key"))
        & col("term_key").str.contains(_DOSE),
    ),
    Feature("lost_unknowns", 0.5, "an unknown word is left over", col("lost_unknowns").clip(0, 2)),
    Feature(
        "lost_rarities",
        -0.3,
        "a word that is no usual modifier is left over",
        col("lost_rarities").clip(0, 2),
    ),
    Feature("one_word", -1.8, "the term is a single word", col("term_words") == 1),
    Feature("preferred", -1.0, "the name is the preferred one", _inexact(col("is_preferred"))),
    Feature("like_preferred", 3.0, "the preferred name is like the term", _inexact(col("like_preferred"))),
    Feature("related_name", -0.3, "the name is only a related synonym", _inexact(col("is_inexact"))),
    Feature(
        "short_name",
        0.1,
        "the name is very short",
        _inexact(col("key").str.len_chars() <= 4) & (col("is_capitals") | ~col("in_vocabulary")),
    ),
    Feature("synonyms", 0.3, "the concept has many names", _inexact(col("synonyms").log1p())),
    Feature("near_names", -0.4, "several of its names are near", _inexact(col("near_names").log())),
    Feature("near_mention", 0.0, "the name is a training mention", _inexact(_TRAINED)),
    Feature(
        "near_minority",
        -1.0,
        "that mention mostly has another label",
        _inexact(col("mentions") < col("most_mentions")),
    ),
    Feature(
        "several_concepts",
        -1.0,
        "the label is several concepts",
        _inexact(col("label").str.contains("\x1f", literal=True)),
    ),
    Feature("concept_trained", 0.5, "the concept occurs in training", col("concept_mentions") > 0),
    Feature("concept_common", 0.1, "the concept is common in training", col("concept_mentions").log1p()),
    Feature(
        "exact_trained_concept",
        0.0,
        "the concept with this name occurs in training",
        _exact(col("concept_mentions") > 0),
    ),
    Feature("type_prior", 0.5, "its semantic type is usual in training", col("type_prior")),
    Feature("type_by_heading", 0.5, "its semantic type goes with the heading", col("type_by_heading")),
    Feature("type_by_nearby", 0.5, "its semantic type goes with the nearby words", col("type_by_nearby")),
    Feature("in_document", 1.0, "the document names the concept elsewhere", col("is_in_document")),
    Feature(
        "inexact_in_document", 0.0, "the document names this near concept", _inexact(col("is_in_document"))
    ),
    Feature(
        "only_in_document", 6.0, "only the document links the name to the term", col("stage") == "document"
    ),
    Feature(
        "beside",
        3.0,
        "the document puts the name in brackets beside the term",
        col("by_document") & (col("key") == col("beside")),
    ),
    Feature(
        "short_for",
        1.0,
        "the term could be short for this name in the document",
        col("by_document") & col("key").ne_missing(col("beside")),
    ),
    Feature(
        "words_nearby",
        0.7,
        "the name's other words stand near the term",
        col("extra_words_nearby").clip(0, 2),
    ),
    Feature("broadening", 0.5, "names without the words left over are ancestors", _BROADENING),
    Feature("children", 0.1, "the concept has kinds under it", _inexact(col("children").log1p())),
    Feature("rivals_below", 0.3, "other candidates are kinds of it", col("rivals_below").log1p()),
    Feature("rivals_above", -0.2, "it is a kind of another candidate", col("rivals_above").log1p()),
    Feature("kin_in_document", 0.0, "the document names a candidate above or under it", col("kin_named")),
]

# Whether a name that leaves words of the term over is truly broader is a question of its own, with its own
# weights. The concept of a hidden name's true ancestor teaches them.
BROADER_FEATURES = [
    Feature("is_broader", -1.5, "words are left over", pl.lit(1.0)),
    Feature("is_broader_dropped", 0.9, "names without those words are ancestors", _BROADENING),
    Feature("is_broader_head", 1.5, "the name has the term's head word", col("head_cover")),
    Feature("is_broader_ends", 0.7, "the name ends the term", col("term_key").str.ends_with(col("key"))),
    Feature("is_broader_cover", 1.0, "the name covers much of the term", col("term_cover")),
    Feature("is_broader_inside", -6.0, "the name's words are only like the term's", 1 - col("name_cover")),
    Feature("is_broader_half", -1.0, "a word is only like one of the name's", col("half_met").clip(0, 2)),
    Feature("is_broader_unknown", -0.5, "an unknown word is left over", col("lost_unknowns").clip(0, 2)),
    Feature(
        "is_broader_rare", -0.5, "what is left over is no usual modifier", col("lost_rarities").clip(0, 2)
    ),
    Feature("is_broader_behind", -1.5, "another name is nearer", col("behind_best")),
    Feature("is_broader_children", 0.2, "the concept has kinds under it", col("children").log1p()),
    Feature("is_broader_below", 0.5, "other candidates are kinds of it", col("rivals_below").log1p()),
    Feature("is_broader_short", -1.0, "the name is very short", col("key").str.len_chars() <= 3),
]
COULD_BE_BROADER = (
    ~IS_EXACT & (col("unmatched_word_mask") > 0) & col("extra_word").is_null() & col("extra_marker").is_null()
)
# Promises, not estimates: the majority label is tried first, and a short form's context wins.
FIXED = {"trained_minority", "defined_otherwise", "sense_in_context"}


def matrix(rows: pl.DataFrame, features: list[Feature]) -> NDArray[np.float64]:
    """The features' values, a row for each candidate."""
    values = rows.lazy().with_columns(
        each.value.cast(pl.Float32).alias(f"f_{each.name}") for each in features
    )
    chosen = values.select(f"f_{each.name}" for each in features).collect()
    return np.nan_to_num(chosen.to_numpy(order="c").astype(np.float64)).round(4)
