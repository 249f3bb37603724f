"""Decisions that are not in the file yet.

Writing a database means copying it, which is too slow for one decision. So decisions are appended to a
journal beside the file. Every reader applies it, and the next write folds it in. Applying one twice does
nothing. A line holds the events of one action, and their checksum.
"""

import json
import logging
import os
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from cterm.db.session import CATALOG, Database
from cterm.errors import CtermError
from cterm.renaming import rename_over

log = logging.getLogger("cterm")

EVENT = pl.Schema(
    dict.fromkeys(
        [
            *("event_id", "database_id", "term", "decision", "relation", "reviewer", "decided_at", "comment"),
            *("details", "target", "long_form", "scope"),
        ],
        pl.String(),
    )
    | dict.fromkeys(["concept_ids", "codes"], pl.List(pl.String))
)
# A file with this key in `meta` has decisions in its journal, so that a copy of it alone can say so.
HAS_JOURNAL = "has_journal"


def journal_of(path: Path) -> Path:
    """Where a database's journal is, if it has one."""
    return path.resolve().with_name(f"{path.resolve().name}.journal")


def as_events(decisions: pl.DataFrame, db: Database) -> pl.DataFrame:
    """Decisions, with any of EVENT's columns, as the events of one action on a database."""
    return (
        pl.concat([pl.DataFrame(schema=EVENT), decisions], how="diagonal_relaxed")
        .with_columns(
            pl.col("concept_ids", "codes").fill_null([]),
            event_id=pl.format(f"{uuid.uuid4().hex[:16]}-{{}}", pl.int_range(pl.len())),
            database_id=pl.lit(db.meta()["database_id"]),
        )
        .select(*EVENT)
    )


def read(path: Path) -> pl.DataFrame:
    """The events in a database's journal, in order. A damaged journal is refused."""
    journal, events = journal_of(path), []
    with suppress(FileNotFoundError):
        *lines, last = journal.read_bytes().split(b"\n")
        for number, line in enumerate(lines, 1):
            if (found := _events(line)) is None:
                _report_damage(journal, number, line)
            events += found or []
        if (found := _events(last)) is None:  # with no line end, a kill may have cut it short, unacknowledged
            _report_cut(journal, len(lines) + 1, last)
        events += found or []
    return pl.DataFrame(events, EVENT)


def own(db: Database, events: pl.DataFrame) -> pl.DataFrame:
    """Those that were made on this database. The first journals did not say."""
    if events.is_empty():
        return events
    return events.filter(
        pl.col("database_id").is_null() | (pl.col("database_id") == db.meta()["database_id"])
    )


def record(db: Database, events: pl.DataFrame) -> None:
    """Put events into `reviews` and `review_history`."""
    if events.height:
        db.put(
            "events",
            events.drop("database_id").with_columns(pl.col("scope").fill_null("")).with_row_index("place"),
        )
        db.run("review/record")


def overlay(db: Database, events: pl.DataFrame) -> None:
    """The same for a reader, in copies of those tables that it holds in memory."""
    if events.is_empty():
        return
    with db.scratch() as work:
        work.query("BEGIN")
        for table in "reviews", "review_history":
            work.query(f"CREATE TABLE IF NOT EXISTS memory.{table} AS FROM {CATALOG}.{table}")
        if (events := own(work, events)).height:
            record(work, events)
            db.journaled.update(work.query("SELECT key FROM new_events")["key"])
        work.query("COMMIT")


def report_mismatch(db: Database, path: Path, events: pl.DataFrame) -> None:
    """Say if a file has been parted from its journal, or lies beside another's."""
    journal = journal_of(path)
    if foreign := events.height - own(db, events).height:
        log.warning(
            "%s has %s decisions of another database that had this name. They are not applied. "
            "Move the journal beside that database, or delete it.",
            *(journal, f"{foreign:,}"),
        )
    if HAS_JOURNAL in db.meta() and not journal.exists():
        log.warning(
            "%s lacks the latest decisions: it was copied or moved without its journal. Copy that to %s, "
            "or stop cterm serve and copy the database again. "
            "To go on without them, run: cterm migrate --db %s",
            *(path, journal, path),
        )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until nobody else changes the journal.

    This is not the writer's lock, which is held for minutes.
    """
    from filelock import FileLock

    with FileLock(path.resolve().with_name(f".{journal_of(path).name}.lock")):
        yield


def append(path: Path, events: pl.DataFrame) -> None:
    """Add events, all or none, under the lock. On return they are on the disk."""
    _write(journal_of(path), events)


def drop(path: Path, folded: pl.DataFrame) -> None:
    """Take out the events that the published file has. Those that arrived meanwhile stay."""
    with locked(path):
        journal = journal_of(path)
        rest = read(path).join(folded, on="event_id", how="anti", maintain_order="left")
        draft = journal.with_name(f".{journal.name}.writing")
        draft.unlink(missing_ok=True)
        if rest.is_empty():
            journal.unlink(missing_ok=True)
        else:
            _write(draft, rest)
            rename_over(draft, journal)


def set_aside(path: Path) -> None:
    """Keep a new database from adopting the journal of a former one of its name."""
    if (journal := journal_of(path)).exists():
        kept = journal.replace(journal.with_name(f"{journal.name}.former-{uuid.uuid4().hex[:6]}"))
        log.warning("The journal of a former %s is not applied to the new one. It is kept as %s.", path, kept)


def _checksum(events: object) -> int:
    return zlib.crc32(json.dumps(events).encode())


def _events(line: bytes) -> list[dict[str, Any]] | None:
    """None if the line is not whole. One of the first journals is a bare list."""
    with suppress(ValueError):
        match json.loads(line) if line.strip() else []:
            case {"checksum": checksum, "events": list(events)} if checksum == _checksum(events):
                return events
            case list(events) if all(isinstance(each, dict) and "event_id" in each for each in events):
                return events
    return None


def _report_damage(journal: Path, number: int, line: bytes) -> None:
    # The first journals kept a line that a kill had cut short, and went on after it.
    if line.startswith(b"[") and not line.rstrip().endswith(b"}]"):
        _report_cut(journal, number, line)
        return
    raise CtermError(
        f"{journal}, line {number} is damaged, so a decision would be lost. Restore the journal from a copy, "
        "or note the line's terms to decide again, and delete the line."
    )


@cache  # once
def _report_cut(journal: Path, number: int, _: bytes) -> None:
    log.warning("%s, line %d is cut short, and is left out. Check the latest decisions.", journal, number)


def _write(journal: Path, events: pl.DataFrame) -> None:
    rows = events.to_dicts()
    line = json.dumps({"checksum": _checksum(rows), "events": rows}).encode() + b"\n"
    with open(journal, "a+b", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.seek(0)
        before = file.readall()
        end, last = len(before), before.rpartition(b"\n")[2]
        if last and _events(last) is None:
            end = file.truncate(end - len(last))
        elif last:
            line = b"\n" + line
        try:
            while line:
                line = line[file.write(line) :]
            os.fsync(file.fileno())
        except OSError:
            file.truncate(end)
            raise
