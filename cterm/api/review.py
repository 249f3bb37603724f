"""Review doubtful terms in a workbook, and keep the decisions."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from cterm.api.distinct import distinct_terms, with_candidate_codes
from cterm.api.job import Job
from cterm.api.locate import StrPath
from cterm.api.normalizer import Normalizer
from cterm.api.opening import changing, reading
from cterm.db import journal
from cterm.errors import CtermError
from cterm.files.output import replacing
from cterm.files.terms import from_file
from cterm.review.decisions import checked_decisions, report_clashes
from cterm.review.workbook import CANDIDATES, read_workbook, write_workbook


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
        job = Job(opened.varied(top=CANDIDATES), terms)
        distinct = distinct_terms(job, job.answers(lambda results: results))
        doubtful, about = (
            with_candidate_codes(job, distinct.filter(pl.col("open_rows") > 0)[:limit]),
            job.about(),
        )
        doubtful = doubtful.with_columns(rows="open_rows")
        with draft.open("wb") as file:
            write_workbook(doubtful, about, file)
    return doubtful.height


def import_review(
    source: StrPath, *, db: StrPath | None = None, encoding: str | None = None, reviewer: str | None = None
) -> ReviewSummary:
    """Store the decisions of a review workbook, and learn from them. One bad cell, and nothing is stored.

    `reviewer` is recorded where the file names none. By default it is the user's login name.
    """
    cells, place = read_workbook(Path(source).expanduser(), encoding)
    with changing(db) as database:
        rows = checked_decisions(database, cells, place)
        if rows.is_empty():
            raise CtermError(
                f"There is no decision in {place}. Fill in the decision column, and save the file."
            )
        decided = rows.unique("key", keep="first", maintain_order=True)
        changed = report_clashes(database, decided)
        journal.record(database, journal.as_events(decided, reviewer))
    accepted, another, none = (decided.filter(decision=kind).height for kind in ("accept", "another", "none"))
    return ReviewSummary(
        accepted=accepted,
        another=another,
        no_concept=none,
        changed=changed,
        undecided=cells.height - rows.height,
    )


def list_reviews(*, db: StrPath | None = None, history: bool = False) -> pl.DataFrame:
    """The stored decisions. `status` is `gone` for one whose concept the vocabulary lacks.

    With `history`, every decision that was ever made or withdrawn, oldest first, with what it `replaced`.
    """
    with reading(db) as database:
        return database.run("review/history" if history else "review/list")


def forget_reviews(terms: Iterable[str], *, db: StrPath | None = None, purge: bool = False) -> None:
    """Remove the decisions on these terms, and what was learned from them.

    With `purge`, their history too.
    """
    forgotten = pl.Series("term", [terms] if isinstance(terms, str) else list(terms), pl.String).to_frame()
    with changing(db) as database:
        database.put("forgotten", forgotten)
        known = "review_history" if purge else "reviews"
        unknown = database.value(
            f"SELECT min(term) FROM forgotten ANTI JOIN {known} ON key = fold(forgotten.term)"
        )
        if unknown is not None:
            raise CtermError(f'There is no decision on "{unknown}". See them all with: cterm review list')
        journal.record(database, journal.as_events(forgotten.with_columns(decision=pl.lit("forget")), None))
        if purge:
            database.query("DELETE FROM review_history WHERE key IN (SELECT fold(term) FROM forgotten)")
