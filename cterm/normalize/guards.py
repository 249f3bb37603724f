"""Differences that no score can make up for. Each caps a candidate's confidence and says why."""

import polars as pl
from polars import col

# A candidate that means something else, and one that may: both stay under the default threshold.
WRONG, DOUBTFUL = 0.1, 0.45

# A learned pattern accounts for the words that it changes, but not for one that it adds or drops.
IS_EXPLAINED = (col("by_edit") | col("by_double_edit")) & (
    col("extra_word").is_not_null() == (col("unmatched_word_mask") > 0)
)

_ANATOMY = ["T017", "T018", "T021", "T022", "T023", "T024", "T025", "T026", "T029", "T030", "T031"]
_MARKERS = r"\b(?:\d+|[a-z]|left|right)\b"


def _out_of_order() -> pl.Expr:
    """Whether the markers are the same but in another order, as in left-to-right and right-to-left."""
    ours, theirs = (
        col(key).str.replace_all("'s", "").str.extract_all(_MARKERS) for key in ("term_key", "key")
    )
    return (ours != theirs) & (ours.list.sort() == theirs.list.sort())


def guarded(rows: pl.LazyFrame) -> pl.LazyFrame:
    """Add `cap`, and in `doubt` the reason for a cap under 1."""
    unexplained = ~IS_EXPLAINED
    # Labelled mentions teach the chooser how far to trust other wordings of the concepts that they have.
    untaught = (col("concept_mentions") == 0) | (col("term_words") == 1) | (col("term_cover") < 0.3)
    has_unknown = col("lost_unknowns") > 0
    is_body_part = col("semantic_types").list.first().is_in(_ANATOMY)
    is_acronym = (
        col("matched_name").str.contains("^[A-Z]{2,5}$") & col("in_vocabulary") & ~col("is_preferred")
    )
    is_other_acronym = (
        is_acronym
        & ~col("text").str.contains(col("matched_name"), literal=True)
        & (col("unmatched_word_mask") > 0)
    )
    guards = [
        (col("stage") == "exact", 1.0, pl.lit(None, pl.String)),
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
        (is_other_acronym, DOUBTFUL, pl.format('the term does not have the short form "{}"', "matched_name")),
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
        doubt=pl.when(col("stage") != "exact").then(
            pl.coalesce(pl.when(test).then(why) for test, _, why in guards)
        ),
    )
