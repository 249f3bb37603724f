"""Differences that no score can make up for. Each caps a candidate's confidence and says why."""

import polars as pl
from polars import col

from cterm.text.assertion import FORM_DENIAL

# A candidate that means something else, and one that may: both stay under the default threshold.
WRONG, DOUBTFUL = 0.1, 0.45

# A learned pattern accounts for the words that it changes, but not for one that it adds or drops.
IS_EXPLAINED = (col("by_edit") | col("by_double_edit")) & (
    col("extra_word").is_not_null() == (col("unmatched_word_mask") > 0)
)

ANATOMY = ["T017", "T018", "T021", "T022", "T023", "T024", "T025", "T026", "T029", "T030", "T031"]
DISORDERS = ["T019", "T020", "T033", "T037", "T046", "T047", "T048", "T184", "T190", "T191", "Condition"]
MEDICINES = ["T121", "T195", "T200", "Drug"]
_MARKERS = r"\b(?:\d+|[a-z]|left|right)\b"
_RATIO = r"(\w+)(?:[ -]to[ -]| ?[:/] ?|-)(\w+)(?: \w+)? (?:ratio|index|quotient)"
_SYMBOL = r"\b[a-z]+\d\w*"
_CODE = r"^[a-z]\d[\d.]+[a-z]?$"


def _markers(text: pl.Expr) -> pl.Expr:
    """The numbers, single letters and sides of a lower-case text, in order."""
    return text.str.replace_all("'s", "").str.extract_all(_MARKERS)


def _out_of_order() -> pl.Expr:
    """Whether the markers are the same but in another order, as in left-to-right and right-to-left."""
    ours, theirs = _markers(col("term_key")), _markers(col("key"))
    return (ours != theirs) & (ours.list.sort() == theirs.list.sort())


def _is_other_symbol() -> pl.Expr:
    """Whether both have a symbol of letters and digits, and not the same one: CYP2C19 and CYP19."""
    ours, theirs = (col(key).str.extract_all(_SYMBOL) for key in ("term_key", "key"))
    squashed = col("term_key").str.replace_all(r"\W", "")
    return (ours.list.len() > 0) & ~(
        squashed.str.contains(theirs.list.first(), literal=True)
        & squashed.str.contains(theirs.list.last(), literal=True)
    )


def _is_sibling() -> pl.Expr:
    """Whether the term and the preferred name mark different kinds, as hemophilia B and hemophilia A do."""
    ours, theirs = _markers(col("term_key")), _markers(col("name").str.to_lowercase())
    return (
        (col("lost_markers") > 0) & (theirs.list.set_difference(ours).list.len() > 0) & (ours.list.len() > 0)
    )


def _is_turned() -> pl.Expr:
    """Whether the two sides of a ratio have changed places."""
    ours = col("term_key").str.extract_groups(_RATIO).struct
    theirs = (
        pl.coalesce(
            pl.when(name.str.contains(_RATIO)).then(name)
            for name in (col("key"), col("name").str.to_lowercase())
        )
        .str.extract_groups(_RATIO)
        .struct
    )
    return (ours[0] != ours[1]) & ((ours[0] == theirs[1]) | (ours[1] == theirs[0]))


def guarded(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Add `cap`, and in `doubt` the reason for a cap under 1."""
    unexplained = ~IS_EXPLAINED
    # Labelled mentions teach the ranker how far to trust other wordings of the concepts that they have.
    untaught = (col("concept_mentions") == 0) | (col("term_words") == 1) | (col("term_cover") < 0.3)
    has_unknown = col("lost_unknowns") > 0
    is_body_part = col("semantic_types").list.first().is_in(ANATOMY)
    is_acronym = (
        col("matched_name").str.contains("^[A-Z]{2,5}$") & col("in_vocabulary") & ~col("is_preferred")
    )
    is_other_acronym = (
        is_acronym
        & ~col("text").str.contains(col("matched_name"), literal=True)
        & (col("unmatched_word_mask") > 0)
    )
    # Rare diseases have thousands of acronyms and nicknames, and text that has one mostly means something
    # else.
    is_nickname = (
        col("is_rare")
        & col("term_key").str.contains("^[a-z]{2,5}$")
        & ~(col("is_preferred") & (col("stage") == "exact"))
        & ~col("is_written_out")
        & (col("matched_name").str.contains("[A-Z].*[A-Z]") | (col("stage") != "exact"))
    ) | (
        col("is_rare")
        & col("is_written_out")
        & (col("long_form_origin") == "vocabulary")
        & col("is_named_as_written")
    )
    is_vouched = col("is_in_document") | (col("mentions") > 0)
    # "Hearing aids" has no AIDS in it.
    is_plain_word = (
        col("is_word")
        & col("text").str.contains("^[A-Z]?[a-z]+$")
        & (
            col("matched_name").str.contains("^[a-z]*[A-Z]{2,}$")
            | (col("term_key").str.len_chars() <= 5) & col("name").str.contains(r"^(\w+ ){4}")
        )
        & (col("has_context") | ~col("is_preferred"))
    )
    crosses_items = col("term_key").str.contains(r"\pL \pL+, \pL+ \pL") & ~col("term_key").str.contains(
        col("key"), literal=True
    )
    guards = [
        (is_nickname & ~is_vouched, DOUBTFUL, pl.lit("only a short name of a rare disease links the two")),
        (
            is_plain_word & ~is_vouched,
            DOUBTFUL,
            pl.lit("the term is a plain word, and the name a short form"),
        ),
        (col("stage") == "exact", 1.0, pl.lit("")),
        (
            col("term_key").str.contains(f"{FORM_DENIAL}$"),
            WRONG,
            pl.lit("the term is a question answered no"),
        ),
        (_is_turned(), WRONG, pl.lit("the ratio is the other way up")),
        (
            col("term_key").str.contains(_CODE) & (col("unmatched_word_mask") > 0),
            WRONG,
            pl.lit("the term looks like a code"),
        ),
        (
            col("term_key").str.contains(r"[a-z]\d* ?%")
            & ~col("term_key").str.contains(r"\b[\d.]+ ?%")
            & ~col("key").str.contains("%|percent"),
            DOUBTFUL,
            pl.lit("the term is a percentage"),
        ),
        (
            crosses_items & (col("unmatched_word_mask").bitwise_count_ones() > 1),
            DOUBTFUL,
            pl.lit("the name's words come from different items of a list"),
        ),
        (col("trigger").is_not_null(), WRONG, pl.format('"{}" makes the term something else', "trigger")),
        (
            col("extra_marker").is_not_null(),
            DOUBTFUL,
            pl.format('the term lacks the name\'s "{}"', "extra_marker"),
        ),
        (
            col("contrast").is_not_null(),
            DOUBTFUL,
            pl.format("{} mostly leads to another concept", "contrast"),
        ),
        (
            (col("stage") == "document") & (col("concept_mentions") == 0),
            DOUBTFUL,
            pl.lit("only the document links the two"),
        ),
        (
            is_body_part & (col("unmatched_word_mask").bitwise_count_ones() > col("lost_markers")),
            DOUBTFUL,
            pl.lit("a body part is not broader than what is said of it"),
        ),
        (
            untaught & (col("other_known_word").str.len_chars() <= 6),
            DOUBTFUL,
            pl.format('"{}" is a word of its own', "other_known_word"),
        ),
        (
            untaught
            & (col("like_preferred") == 0)
            & col("key").str.ends_with(" syndrome")
            & ~col("term_key").str.contains("syn|dis"),
            DOUBTFUL,
            pl.lit("a sign is not the syndrome that is named after it"),
        ),
        (
            col("key").str.contains(f"^(?:{_MARKERS}|bilateral|unilateral)$")
            & (col("unmatched_word_mask") > 0),
            WRONG,
            pl.lit("a side, letter or number is not broader than what it marks"),
        ),
        (is_other_acronym, DOUBTFUL, pl.format('the term does not have the short form "{}"', "matched_name")),
        (_is_other_symbol(), DOUBTFUL, pl.lit("the name has another symbol")),
        (_is_sibling(), DOUBTFUL, pl.lit("the concept has another number, letter or side")),
        (_out_of_order(), DOUBTFUL, pl.lit("its numbers, letters or sides are in another order")),
        (
            unexplained & (untaught | has_unknown) & col("extra_word").is_not_null(),
            DOUBTFUL,
            pl.format('the term lacks the name\'s "{}"', "extra_word"),
        ),
        (
            unexplained & untaught & has_unknown,
            DOUBTFUL,
            pl.lit("the term has a word that the vocabulary does not know"),
        ),
    ]
    return rows.with_columns(
        cap=pl.coalesce(*(pl.when(test).then(cap) for test, cap, _ in guards), 1.0),
        doubt=pl.coalesce(pl.when(test).then(why) for test, _, why in guards).replace("", None),
    )
