"""Review doubtful terms in a workbook, and keep the decisions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from cterm.api.distinct import distinct_terms, with_candidate_codes
from cterm.api.job import Job
from cterm.api.live import IN_THE_JOURNAL, LiveDatabase
from cterm.api.locate import StrPath
from cterm.api.normalizer import Normalizer
from cterm.api.opening import changing, reading
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.files.header import Layout
from cterm.files.output import replacing
from cterm.files.terms import from_file
from cterm.normalize.reviewed import events_on
from cterm.normalize.scope import PARTS
from cterm.review.changes import report_replaced
from cterm.review.decisions import checked_decisions, mark
from cterm.review.workbook import CANDIDATES, read_workbook, write_workbook
from cterm.text.words import fold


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
    to_column: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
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
        {"term": column, "context": context_column, "types": type_column, "to": to_column},
        Layout(encoding, sheet, separator, header_row),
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
    changed: list[int] = []
    with LiveDatabase(db) as live:
        rows = checked_decisions(live.normalizer().db, cells.to_dicts(), place, reviewer)
        if not rows:
            raise CtermError(
                f"There is no decision in {place}. Fill in the decision column, and save the file."
            )
        decided = list({(each["key"], each["scope"]): each for each in reversed(rows)}.values())[::-1]
        # Through the journal, so that a page sees them at once, and cannot overrule them unseen.
        live.save(decided, lambda database: changed.append(report_replaced(database, decided)))
    with _learning(db):
        kinds = Counter(each["decision"] for each in decided)
    return ReviewSummary(
        accepted=kinds["accept"],
        another=kinds["another"],
        no_concept=kinds["none"],
        changed=changed[0],
        undecided=cells.height - len(rows),
    )


def list_reviews(*, db: StrPath | None = None, history: bool = False) -> pl.DataFrame:
    """The stored decisions. `status` is `gone` for one whose concept the vocabulary lacks.

    With `history`, every decision that was ever made or withdrawn, oldest first, with what it `replaced`.
    """
    with reading(db) as database:
        return database.run("review/history" if history else "review/list")


def forget_reviews(terms: Iterable[str], *, db: StrPath | None = None, purge: bool = False) -> None:
    """Remove the decisions and flags on these terms, for all their rows, and what was learned from them.

    With `purge`, their history too.
    """
    keys = {fold(term): term for term in ([terms] if isinstance(terms, str) else terms)}
    with LiveDatabase(db) as live:
        withdrawn = []
        for key, events in events_on(keys, live.normalizer().db).items():
            last = {each.scope: each for each in events}.values()
            standing = [each for each in last if each.decision != "forget"]
            if not (events if purge else standing):
                raise CtermError(
                    f'There is no decision on "{keys[key]}". See them all with: cterm review list'
                )
            cells = [dict(zip(PARTS, each.cells, strict=True), term=keys[key]) for each in standing]
            withdrawn += [mark(each, "forget", None) for each in cells]
        if withdrawn:
            live.save(withdrawn, lambda _: None)
    with _learning(db) as database:
        if purge and keys:
            database.query("DELETE FROM review_history WHERE list_contains($keys, key)", keys=list(keys))


@contextmanager
def _learning(db: StrPath | None) -> Iterator[Database]:
    """Fold the journal into the file, and learn from its decisions."""
    try:
        with changing(db) as database:
            yield database
    except CtermError as error:
        raise CtermError(f"{error} {IN_THE_JOURNAL}") from error
