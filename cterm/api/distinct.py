"""The distinct terms of a job, as a reviewer sees them in a workbook or in the page."""

from collections.abc import Iterable

import polars as pl
from polars import col

from cterm.api.job import Job
from cterm.files.terms import QUESTION, Batch
from cterm.normalize.targets import concept_codes, prefixed_codes
from cterm.settings import MAX_TERM_LENGTH

TO_REVIEW = ("broader", "narrower", "related", "doubtful", "unmatched")
_CONTEXT_SHOWN = 150  # characters on each side of the term
_SUGGESTION = (
    "concept_ids",
    "name",
    "relation",
    "unmatched_words",
    "candidates",
    "confidence",
    "evidence",
    "codes",
)


def distinct_terms(job: Job, answers: Iterable[tuple[Batch, pl.DataFrame]]) -> pl.DataFrame:
    """One result for each `key`, with how many `rows` have it, how many are `open_rows`, and its `codes`.

    A doubtful term has its best candidate as its concept. The terms with most rows to review come first.
    """
    codes = prefixed_codes(job.settings.to)
    spellings = pl.DataFrame()
    for batch, results in answers:
        asked = batch.mentions.select(name for name in QUESTION if name in batch.mentions.columns)
        part = asked.hstack(
            results.with_columns(
                codes=codes, rows=pl.lit(1, pl.Int64), is_open=col("status").is_in(TO_REVIEW)
            ).select(*_SUGGESTION, "status", "stage", "rows", "is_open")
        ).filter(col("term").str.len_chars() <= MAX_TERM_LENGTH)
        spellings = (
            pl.concat([spellings, part] if spellings.width else [part])
            .with_columns(col("rows").sum().over("term", "is_open"))
            .unique(["term", "is_open"], keep="first", maintain_order=True)
        )
    with job.db.scratch() as db:
        db.put("spellings", spellings.select("term", "rows", "is_open").with_row_index("place"))
        groups = db.run("review/group")
    terms = (
        spellings[groups["place"]].drop("is_open").with_columns(*groups.drop("place")).with_row_index("place")
    )
    # With no threshold, a doubtful answer keeps all its parts, its relation and its unmatched words.
    doubtful = terms.filter(status="doubtful")
    eager = job.normalizer.varied(min_confidence=0).submit(doubtful)().with_columns(codes=codes)
    terms = pl.concat(
        [terms.filter(col("status") != "doubtful"), doubtful.with_columns(*eager.select(_SUGGESTION))]
    )
    # An implausible candidate would only invite a careless accept.
    terms = terms.with_columns(pl.when(col("status") != "unmatched").then(col("concept_ids", "candidates")))
    return (terms.with_columns(_excerpt()) if "context" in terms.columns else terms).sort("place")


def with_candidate_codes(job: Job, terms: pl.DataFrame) -> pl.DataFrame:
    """Add `candidate_codes`: the target codes of each candidate."""
    each = terms.select("place", "candidates").explode("candidates").drop_nulls().unnest("candidates")
    with job.db.scratch() as db:
        each = each.with_columns(candidate_codes=concept_codes(db, each, job.settings.to))
    return terms.join(
        each.group_by("place").agg("candidate_codes"), on="place", how="left", maintain_order="left"
    )


def _excerpt() -> pl.Expr:
    """The reviewer needs the words around the term, not the whole note."""
    before = col("context").str.to_lowercase().str.split(col("term").str.to_lowercase())
    start = (
        pl.when(before.list.len() > 1).then(before.list.first().str.len_chars().cast(pl.Int64)).otherwise(0)
    )
    length = col("term").str.len_chars() + 2 * _CONTEXT_SHOWN
    return col("context").str.slice((start - _CONTEXT_SHOWN).clip(0), length)
