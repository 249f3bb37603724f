"""A database that takes decisions: always the newest file and journal, and quick to save one."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Self

import polars as pl

from cterm.api.locate import StrPath, database_to_build
from cterm.api.normalizer import Normalizer
from cterm.db import journal
from cterm.db.reading import stamp
from cterm.db.session import Database
from cterm.db.writing import copy_database, note_journal, updating
from cterm.errors import CtermError
from cterm.review.changes import overtaking, told, undoing
from cterm.review.decisions import Cells, Decision, mark, read_decision

# What follows the message of a write that failed.
IN_THE_JOURNAL = "The decisions themselves are safe in its journal, and every query applies them."


class ClashError(CtermError):
    """Somebody decided on a term after this reviewer last saw it."""


class LiveDatabase:
    """Threads may share it."""

    def __init__(self, path: StrPath | None) -> None:
        self._given, self.path = path, database_to_build(path).absolute()
        self._journal = journal.journal_of(self.path)
        self._lock = threading.Lock()
        self._stamps: tuple[object, ...] = ()
        self._noted: object = None  # the stamp of the file that was last to be told of the journal
        self._refresh()

    def normalizer(self, **settings: Any) -> Normalizer:
        """One that shows the database as it is now.

        The arguments are the fields of `Settings`. Do not close it.
        """
        if self._stamps != self._stamp():
            self._refresh()
        return self._base.varied(**settings)

    def decide(self, rows: Sequence[Cells], reviewer: str | None) -> str:
        """Save decisions, given as a workbook's rows, and return the name by which `undo` knows this action.

        Each row also has `seen`, the last event on its term that the reviewer saw, and may decide to `flag`
        or `forget`.
        """
        db, decided = self.normalizer().db, []
        for cells in rows:
            try:
                is_mark = cells["decision"] in ("flag", "forget")
                decision = (
                    mark(cells, cells["decision"], reviewer)
                    if is_mark
                    else read_decision(db, cells, reviewer)
                )
            except CtermError as error:
                raise CtermError(f"Nothing was saved: {error}") from error
            decided += [decision | {"seen": cells.get("seen")}] if decision else []
        return self._saved_unless_overtaken(decided)

    def undo(self, action: str, reviewer: str | None) -> str:
        """Bring back what held before an action. That is an action too."""
        with self.normalizer().db.scratch() as db:
            steps = undoing(db, action, reviewer)
        return self._saved_unless_overtaken(steps)

    def save(self, decided: Sequence[Decision], check: Callable[[Database], object]) -> str:
        """Append decisions to the journal. `check` first sees the database, while nobody else can decide."""
        if not self.path.exists():  # the starter stood in, and is shared
            copy_database(self.normalizer().path, self.path)
        with journal.locked(self.path), self.normalizer().db.scratch() as db:
            check(db)
            rows = [{name: each.get(name) for name in journal.EVENT} for each in decided]
            events = journal.as_events(pl.DataFrame(rows, journal.EVENT), db)
            journal.append(self.path, events)
        return str(events["event_id"][0]).partition("-")[0]

    def fold(self) -> None:
        """Write the journal's decisions into the file. Nothing is learned, so no other answer changes."""
        if self.has_journal():
            self.close()
            with updating(self.path):
                pass

    def has_journal(self) -> bool:
        """Whether some decisions are not in the file yet."""
        return self._journal.exists() and self.path.exists()

    def close(self) -> None:
        """Let go of the file, until it is next asked for."""
        with self._lock:
            self._base.close()
            self._stamps = ()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _saved_unless_overtaken(self, decided: Sequence[Decision]) -> str:
        def check(db: Database) -> None:
            if last := overtaking(db, decided):
                did = {"flag": "flagged it", "forget": "withdrew its decision"}
                raise ClashError(
                    f'Nothing was saved: while you looked at "{last.term}", {last.reviewer or "someone"} '
                    f"{did.get(last.decision) or f'decided on {told(last._asdict())}'}. "
                    "Decide again to replace that."
                )

        if not decided:
            raise CtermError("There is nothing to save. Choose a term first.")
        action = self.save(decided, check)
        if self._noted != stamp(self.path):
            with suppress(CtermError):  # the decision is safe without it
                note_journal(self.path, self.close)
            self._noted = stamp(self.path)
        return action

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
