"""Normalize a batch of mentions: each distinct one once, a bounded number at a time."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize import restrictions
from cterm.normalize.answers import answer
from cterm.normalize.cascade import as_terms
from cterm.normalize.composite import with_composites
from cterm.normalize.context import with_context
from cterm.records import RESULT
from cterm.settings import MAX_NOTE_LENGTH, MAX_TERM_LENGTH, Settings

_MENTION = {"term": pl.String, "context": pl.String, "start": pl.Int64, "end": pl.Int64, "types": pl.String}
# The later stages hold dozens of candidates a term, where the paper's hold about one.
_TERMS_AT_ONCE, _PAPER_TERMS_AT_ONCE = 16_000, 100_000

_REFUSAL = (
    pl.when(col("term").str.len_chars() > MAX_TERM_LENGTH)
    .then(pl.lit(f"The term is longer than the limit of {MAX_TERM_LENGTH:,} characters."))
    .when(col("term").str.strip_chars().fill_null("") == "")
    .then(pl.lit("There is no term."))
    .when(col("context").str.len_chars() > MAX_NOTE_LENGTH)
    .then(pl.lit(f"The context is longer than the limit of {MAX_NOTE_LENGTH:,} characters."))
)


def normalize(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """One RESULT row for each mention: `term`, and optionally `context`, `start`, `end` and `types`."""
    rows = mentions.select(
        (col(name) if name in mentions.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in _MENTION.items()
    )
    given = [name for name in _MENTION if name in mentions.columns]
    rows = rows.with_columns(row=pl.int_range(pl.len())).with_columns(term_id=col("row").min().over(given))
    with db.scratch() as work:
        restrictions.check(work, settings)
        distinct = restrictions.with_types(work, rows.filter(term_id=col("row")), settings)
        distinct = distinct.with_columns(refusal=_REFUSAL)
        size = _PAPER_TERMS_AT_ONCE if settings.is_paper else _TERMS_AT_ONCE
        found = [
            _answers(work, some, settings)
            for some in distinct.filter(col("refusal").is_null()).iter_slices(size)
        ]
    refused = distinct.drop_nulls("refusal").select("term_id", evidence="refusal")
    empty = pl.DataFrame(schema={"term_id": pl.Int64, **RESULT}).drop("term")
    answers = pl.concat([empty, refused, *found], how="diagonal")
    return _thresholded(
        rows.select("term_id", "term").join(answers, on="term_id", how="left", maintain_order="left"),
        settings,
    )


def _answers(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    found = []
    if "reviewed" in settings.stages and db.value("SELECT 1 FROM reviews LIMIT 1"):
        db.put("asked", mentions.select("term_id", "term"))
        found.append(db.run("normalize/reviewed"))
        mentions = mentions.join(found[0], on="term_id", how="anti")
    if not settings.is_paper:
        mentions = with_context(db, mentions, short_forms="shortform" in settings.stages)
    terms = as_terms(mentions)
    answers = answer(db, terms, settings)
    if "composite" in settings.stages:
        answers = with_composites(db, terms, answers, settings)
    # Without context, a short form's commonest sense says nothing against the concept that it names.
    is_named = col("nearby").is_null() & (col("stage") == "exact") & (col("confidence") >= settings.threshold)
    answers = terms.select("term_id", "long_form", "nearby").join(answers, on="term_id", how="left")
    found.append(
        answers.with_columns(long_form=pl.when(~is_named.fill_null(False)).then("long_form")).drop("nearby")
    )
    return pl.concat(found, how="diagonal")


def _thresholded(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Withdraw the answers under the threshold, and fill in those of the terms without one."""
    is_doubtful = (col("confidence") < settings.threshold) & col("concept_id").is_not_null()
    answer_columns = col(
        "concept_id", "concept_ids", "name", "semantic_types", "stage", "chosen_by", "relation",
        "unmatched_words", "matched_name",
    )  # fmt: skip
    doubt = pl.format(
        f"The best candidate, {{}}, is under the minimum confidence of {settings.threshold:g}. {{}}",
        "name",
        "evidence",
    )
    return (
        rows.lazy()
        .with_columns(
            pl.when(~is_doubtful.fill_null(False)).then(answer_columns),
            evidence=pl.coalesce(
                pl.when(is_doubtful).then(doubt), "evidence", pl.lit("No stage found a candidate.")
            ),
        )
        .with_columns(
            col("concept_ids", "semantic_types", "unmatched_words", "candidates").fill_null([]),
            col("confidence").fill_null(0),
        )
        .select(RESULT.names())
        .collect()
    )
