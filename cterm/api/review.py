"""Review doubtful terms in a workbook, and keep the decisions."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from cterm.api.job import Job
from cterm.api.locate import StrPath
from cterm.api.opening import changing, database_to_read, reading
from cterm.api.normalizer import Normalizer
from cterm.db.reading import open_database
from cterm.errors import CtermError
from cterm.files.output import replacing
from cterm.files.results import PLAUSIBLE
from cterm.files.terms import from_file
from cterm.review.decisions import check_decisions
from cterm.review.workbook import CANDIDATES, read_workbook, write_workbook
from cterm.settings import MAX_TERM_LENGTH

_TO_REVIEW = ["broader", "narrower", "related", "doubtful", "unmatched"]
_CONTEXT_SHOWN = 150  # characters on each side of the term


@dataclass(frozen=True, kw_only=True)
class ReviewSummary:
    """How many terms an import decided in each way. `changed` of them had another decision before."""

    accepted: int
    another: int
    no_concept: int
    changed: int
    undecided: int

    def __str__(self) -> str:
        return (
            f"Stored {self.accepted + self.another + self.no_concept:,} decisions: {self.accepted:,} accept, "
            f"{self.another:,} another concept, {self.no_concept:,} none. "
            f"Earlier decisions changed: {self.changed:,}. Terms left undecided: {self.undecided:,}."
        )


def export_review(
    source: StrPath,
    output: StrPath,
    *,
    normalizer: Normalizer | None = None,
    column: str | None = None,
    context_column: str | None = None,
    type_column: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    limit: int | None = None,
    replace: bool = False,
    detail_columns: str | Iterable[str] = (),
) -> int:
    """Write a workbook of a file's distinct broader, doubtful and unmatched terms, and say how many it has.

    The most frequent come first, and `limit` keeps that many. An existing workbook may hold decisions,
    so it is overwritten only with `replace`. The other arguments are those of `map_file`.
    """
    target = Path(output).expanduser()
    if target.suffix.lower() != ".xlsx":
        raise CtermError(f"A review is an Excel workbook. End the name {target} in .xlsx.")
    if limit is not None and limit < 1:
        raise CtermError(f"The limit must be 1 or more, not {limit}.")
    terms = from_file(
        Path(source).expanduser(),
        {"term": column, "context": context_column, "types": type_column},
        encoding,
        sheet,
        detail_columns,
    )
    with (
        nullcontext(normalizer) if normalizer else Normalizer() as opened,
        replacing(target, inputs=[*terms.files, opened.path], private=True) as draft,
    ):
        if target.exists() and not replace:
            raise CtermError(
                f"{target} exists, and may hold decisions. Name another file, or pass --replace."
            )
        # With no threshold, a doubtful answer keeps all its parts, its relation and its unmatched words.
        asked = opened._settings
        with Normalizer(
            opened.path, stages=asked.stages, types=asked.types, to=asked.to, within=asked.within, min_confidence=0, top=CANDIDATES
        ) as eager:
            job = Job(eager, terms)
            doubtful, about = _terms_to_review(job, asked.threshold)[:limit], job.about()
        with draft.open("wb") as file:
            write_workbook(doubtful, about, file)
    return doubtful.height


def import_review(
    source: StrPath, *, db: StrPath | None = None, encoding: str | None = None
) -> ReviewSummary:
    """Store the decisions of a review workbook, and learn from them. One bad cell, and nothing is stored."""
    cells, place = read_workbook(Path(source).expanduser(), encoding)
    with changing(db) as database:
        check_decisions(database, cells, place)
        decided = database.value("SELECT count(*) FROM decided")
        if not decided:
            raise CtermError(
                f"There is no decision in {place}. Fill in the decision column, and save the file."
            )
        counts = database.run("review/store").row(0, named=True)
    return ReviewSummary(**counts, undecided=cells.height - decided)


def list_reviews(*, db: StrPath | None = None) -> pl.DataFrame:
    """The stored decisions. `status` is `gone` for one whose concept the vocabulary lacks."""
    with reading(db) as database:
        return database.run("review/list")


def forget_reviews(terms: Iterable[str], *, db: StrPath | None = None) -> None:
    """Remove the decisions on these terms, and what was learned from them."""
    with changing(db) as database:
        database.put(
            "forgotten",
            pl.Series("term", [terms] if isinstance(terms, str) else list(terms), pl.String).to_frame(),
        )
        unknown = database.value(
            "SELECT min(term) FROM forgotten ANTI JOIN reviews ON key = fold(forgotten.term)"
        )
        if unknown is not None:
            raise CtermError(f'There is no decision on "{unknown}". See them all with: cterm review list')
        database.query("DELETE FROM reviews WHERE key IN (SELECT fold(term) FROM forgotten)")


def _terms_to_review(job: Job, threshold: float) -> pl.DataFrame:
    """The first result of each term to review, with `rows`: how many rows need it."""
    confidence = pl.col("confidence")
    status = (
        pl.when(pl.col("concept_id").is_null() | (confidence >= threshold))
        .then("status")
        .when(confidence >= PLAUSIBLE)
        .then(pl.lit("doubtful"))
        .otherwise(pl.lit("unmatched"))
    )
    spellings = pl.DataFrame()
    for batch, results in job.answers(lambda results: results.with_columns(status)):
        part = results.with_columns(
            *batch.mentions.select(pl.col("^context$")), rows=pl.lit(1, pl.Int64)
        ).filter(pl.col("status").is_in(_TO_REVIEW), pl.col("term").str.len_chars() <= MAX_TERM_LENGTH)
        spellings = (
            pl.concat([spellings, part] if spellings.width else [part])
            .with_columns(pl.col("rows").sum().over("term"))
            .unique("term", keep="first", maintain_order=True)
        )
    with job.db.scratch() as db:
        db.put("spellings", spellings.select("term", "rows").with_row_index("place"))
        groups = db.run("review/group")
    terms = spellings[groups["place"]].with_columns(
        groups["rows"],
        # An implausible candidate would only invite a careless accept.
        pl.when(pl.col("status") != "unmatched").then(
            pl.col("concept_ids", "name", "relation", "unmatched_words", "candidates")
        ),
    )
    if "context" in terms.columns:
        # The reviewer needs the words around the term, not the whole note.
        before = pl.col("context").str.to_lowercase().str.split(pl.col("term").str.to_lowercase())
        start = (
            pl.when(before.list.len() > 1)
            .then(before.list.first().str.len_chars().cast(pl.Int64))
            .otherwise(0)
        )
        length = pl.col("term").str.len_chars() + 2 * _CONTEXT_SHOWN
        terms = terms.with_columns(pl.col("context").str.slice((start - _CONTEXT_SHOWN).clip(0), length))
    return terms
