"""Normalize a batch of mentions: each distinct one once, a bounded number at a time."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize import restrictions
from cterm.normalize.code import coded_answers
from cterm.normalize.context import assertions
from cterm.normalize.exact import has_stored_answers, stored_answers
from cterm.normalize.parts.stage import PARTED, answers_with_parts, with_ingredients
from cterm.normalize.targets import with_targets
from cterm.normalize.whole import whole_answers
from cterm.records import ASSERTION, ATTRIBUTES, CANDIDATE, CODES, LATER_COLUMNS, RESULT
from cterm.settings import MAX_NOTE_LENGTH, MAX_TERM_LENGTH, Settings

_MENTION = {
    **dict.fromkeys(["term", "context", "types", "details"], pl.String),
    **dict.fromkeys(["start", "end"], pl.Int64),
}
_ANSWER = pl.Schema({"term_id": pl.Int64(), **RESULT, **PARTED, "decided_codes": pl.List(pl.String)})
# The later stages hold dozens of candidates a term, where the paper's hold about one.
_TERMS_AT_ONCE, _PAPER_TERMS_AT_ONCE = 16_000, 100_000
_FEW = 100

_REFUSAL = (
    pl.when(col("term").str.len_chars() > MAX_TERM_LENGTH)
    .then(pl.lit(f"The term is longer than the limit of {MAX_TERM_LENGTH:,} characters."))
    .when(col("term").str.strip_chars().fill_null("") == "")
    .then(pl.lit("There is no term."))
    .when(col("context").str.len_chars() > MAX_NOTE_LENGTH)
    .then(pl.lit(f"The context is longer than the limit of {MAX_NOTE_LENGTH:,} characters."))
)


def normalize(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """One result row for each mention: `term`, and optionally `context`, `start`, `end`, `types` and
    `details`.
    """
    rows = mentions.select(
        (col(name) if name in mentions.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in _MENTION.items()
    )
    given = [name for name in _MENTION if name in mentions.columns]
    rows = rows.with_columns(row=pl.int_range(pl.len())).with_columns(term_id=col("row").min().over(given))
    with db.reused() if rows.height <= _FEW else db.scratch() as work:
        settings = restrictions.checked(work, settings)
        restrictions.allow_within(work, settings)
        distinct = restrictions.with_types(work, rows.filter(term_id=col("row")), settings)
        distinct = distinct.with_columns(refusal=_REFUSAL)
        found = [distinct.drop_nulls("refusal").select("term_id", evidence="refusal")]
        found += _answers(work, distinct.filter(col("refusal").is_null()), settings)
        answers = pl.concat([pl.DataFrame(schema=_ANSWER).drop("term"), *found], how="diagonal_relaxed")
        answers = distinct.select("term_id").join(answers, on="term_id", how="left")
        if "parts" in settings.stages:
            answers = with_ingredients(work, answers)
        answers = _asserted(work, with_targets(work, _thresholded(answers, settings), settings), distinct)
    results = rows.select("term_id", "term").join(answers, on="term_id", how="left", maintain_order="left")
    results = results.with_columns(col("attributes").fill_null([]).cast(ATTRIBUTES))
    return results.select(*RESULT, f"^{CODES}.*$", *LATER_COLUMNS)


def _answers(db: Database, mentions: pl.DataFrame, settings: Settings) -> list[pl.DataFrame]:
    """First the stages that only look a term up, then the others on what those leave."""
    found = []

    def settle(answers: pl.DataFrame | None) -> None:
        nonlocal mentions
        if answers is not None and answers.height:
            found.append(answers)
            mentions = mentions.join(answers, on="term_id", how="anti", maintain_order="left")

    if "reviewed" in settings.stages and db.value("SELECT 1 FROM reviews LIMIT 1"):
        db.put("asked", mentions.select("term_id", "term"))
        settle(db.run("normalize/reviewed"))
    if "code" in settings.stages:
        settle(restrictions.permitted(db, coded_answers(db, mentions, settings), mentions, settings))
    if mentions.height > _FEW and has_stored_answers(settings):
        settle(stored_answers(db, mentions))
    work = answers_with_parts if "parts" in settings.stages else whole_answers
    size = _PAPER_TERMS_AT_ONCE if settings.is_paper else _TERMS_AT_ONCE
    return found + [work(db, some, settings) for some in mentions.iter_slices(size)]


def _thresholded(rows: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """Withdraw the answers under the threshold, and fill in those of the terms without one."""
    is_doubtful = (col("confidence") < settings.threshold) & col("concept_id").is_not_null()
    answer_columns = col(
        "concept_id", "concept_ids", "name", "semantic_types", "stage", "chosen_by", "relation",
        "unmatched_words", "matched_name", "icd_code", "icd_name", "attributes",
    )  # fmt: skip
    doubt = pl.format(
        f"The best candidate, {{}}, is under the minimum confidence of {settings.threshold:g}. {{}}",
        "name",
        "evidence",
    )
    # A stage with no rivals to list has its answer as the one candidate.
    only = pl.concat_list(pl.struct(field.name for field in CANDIDATE.fields))
    return (
        rows.lazy()
        .with_columns(candidates=pl.coalesce("candidates", pl.when(stage="code").then(only)))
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
        .collect()
    )


def _asserted(db: Database, answers: pl.DataFrame, mentions: pl.DataFrame) -> pl.DataFrame:
    if mentions["context"].null_count() == mentions.height:
        return answers.with_columns(pl.lit(None, kind).alias(name) for name, kind in ASSERTION.items())
    return answers.join(assertions(db, mentions), on="term_id", how="left").with_columns(
        evidence=pl.concat_str("evidence", pl.format(" In its context: {}.", "reason"), ignore_nulls=True)
    )
