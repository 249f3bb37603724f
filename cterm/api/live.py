"""A database as a server needs it: always the newest file and journal, and quick to take a decision."""

import threading
from typing import Any

import polars as pl

from cterm.api.locate import StrPath, database_to_build
from cterm.api.normalizer import Normalizer
from cterm.api.opening import changing
from cterm.db import journal
from cterm.db.reading import stamp
from cterm.db.writing import copy_database
from cterm.errors import CtermError
from cterm.review.decisions import read_decisions


class ClashError(CtermError):
    """Somebody decided on a term after this reviewer last saw it."""


class LiveDatabase:
    """Threads may share it."""

    def __init__(self, path: StrPath | None) -> None:
        self._given, self.path = path, database_to_build(path).absolute()
        self._journal = journal.journal_of(self.path)
        self._lock = threading.Lock()
        self._stamps: tuple[object, ...] = ()
        self._refresh()

    def normalizer(self, **settings: Any) -> Normalizer:
        """One that shows the database as it is now.

        The arguments are the fields of `Settings`. Do not close it.
        """
        if self._stamps != self._stamp():
            self._refresh()
        return self._base.varied(**settings)

    def decide(self, cells: pl.DataFrame, reviewer: str | None) -> str:
        """Save decisions, given as a workbook's cells, and return the name by which `undo` knows this action.

        Each row also has `seen`, the last event on its term that the reviewer saw, and may decide to `flag`.
        """
        cells = cells.with_row_index("row")
        with self.normalizer().db.scratch() as db:
            decided, faults = read_decisions(db, cells.filter(pl.col("decision") != "flag"))
            db.put("flags", cells.filter(decision="flag"))
            flags = db.query(
                "SELECT row, term, fold(term) AS key, decision, nullif(comment, '') AS comment FROM flags"
            )
        if faults.height:
            raise CtermError(f"Nothing was saved: {faults.row(0)[1]}")
        both = pl.concat([decided, flags], how="diagonal_relaxed")
        return self._save(both.join(cells.select("row", "seen"), on="row", maintain_order="left"), reviewer)

    def undo(self, action: str, reviewer: str | None) -> str:
        """Bring back what held before an action. That is an action too."""
        with self.normalizer().db.scratch() as db:
            earlier = db.run("review/earlier", action=action)
        return self._save(earlier, reviewer)

    def fold(self) -> None:
        """Write the journal's decisions into the file, and learn from them."""
        if self.has_journal():
            with changing(self._given):
                pass

    def has_journal(self) -> bool:
        """Whether some decisions are not in the file yet."""
        return self._journal.exists()

    def _save(self, decided: pl.DataFrame, reviewer: str | None) -> str:
        if decided.is_empty():
            raise CtermError("There is nothing to save. Choose a term first.")
        if not self.path.exists():  # the starter stood in, and is shared
            copy_database(self.normalizer().path, self.path)
        events = journal.as_events(decided, reviewer)
        with journal.locked(self.path):
            with self.normalizer().db.scratch() as db:
                db.put("arriving", decided.select("key", pl.col("seen").cast(pl.String)))
                overtaken = db.run("review/overtaken")
            for last in overtaken.iter_rows(named=True):
                did = {
                    "flag": "flagged it",
                    "forget": "withdrew its decision",
                    "none": "decided on no concept",
                }
                raise ClashError(
                    f"Nothing was saved: "
                    f'while you looked at "{last["term"]}", {last["reviewer"] or "someone"} '
                    f"{did.get(last['decision'], 'decided on ' + ', '.join(last['concept_ids']))}. "
                    "Decide again to replace that."
                )
            journal.append(self.path, events)
        return str(events["event_id"][0]).partition("-")[0]

    def _stamp(self) -> tuple[object, ...]:
        return stamp(self.path), stamp(self._journal)

    def _refresh(self) -> None:
        with self._lock:
            while self._stamps != (stamps := self._stamp()):
                if self._stamps[:1] == stamps[:1]:
                    journal.overlay(self._base.db, journal.read(self.path))
                else:  # requests that still hold the former one finish on it
                    self._base: Normalizer = Normalizer(self._given)
                self._stamps = stamps
