"""Decisions that are not in the file yet.

Writing a database means copying it, which is too slow for one decision. So the page appends decisions to a
journal beside the file. Every reader applies it, and the next write folds it in. Applying one twice does
nothing.
"""

import getpass
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from cterm.db.session import CATALOG, Database

EVENT = pl.Schema(
    dict.fromkeys(
        ["event_id", "term", "decision", "relation", "reviewer", "decided_at", "comment"], pl.String()
    )
    | dict.fromkeys(["concept_ids", "codes"], pl.List(pl.String))
)


def journal_of(path: Path) -> Path:
    """Where a database's journal is, if it has one."""
    return path.resolve().with_name(f"{path.resolve().name}.journal")


def login_name() -> str | None:
    """Who decides, unless they say otherwise."""
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return None


def as_events(decisions: pl.DataFrame, reviewer: str | None) -> pl.DataFrame:
    """Decisions, with any of EVENT's columns, as events that happen now."""
    return (
        pl.concat([pl.DataFrame(schema=EVENT), decisions], how="diagonal_relaxed")
        .with_columns(
            pl.col("concept_ids", "codes").fill_null([]),
            pl.coalesce("reviewer", pl.lit(reviewer or login_name(), pl.String)),
            pl.col("decided_at").fill_null(datetime.now(UTC).isoformat(timespec="seconds")),
            event_id=pl.format(f"{uuid.uuid4().hex[:16]}-{{}}", pl.int_range(pl.len())),
        )
        .select(*EVENT)
    )


def read(path: Path) -> pl.DataFrame:
    """The events in a database's journal, in order."""
    events = []
    with suppress(FileNotFoundError):
        for line in journal_of(path).read_bytes().splitlines():
            with suppress(ValueError):  # cut short by a kill, and so never acknowledged
                events += json.loads(line)
    return pl.DataFrame(events, EVENT)


def record(db: Database, events: pl.DataFrame) -> None:
    """Put events into `reviews` and `review_history`."""
    if events.height:
        db.put("events", events.with_row_index("place"))
        db.run("review/record")


def overlay(db: Database, events: pl.DataFrame) -> None:
    """The same for a reader, in copies of those tables that it holds in memory."""
    if events.is_empty():
        return
    with db.scratch() as work:
        work.query("BEGIN")
        for table in "reviews", "review_history":
            work.query(f"CREATE TABLE IF NOT EXISTS memory.{table} AS FROM {CATALOG}.{table}")
        record(work, events)
        db.journaled.update(work.query("SELECT key FROM new_events")["key"])
        work.query("COMMIT")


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
    if folded.is_empty():
        return
    with locked(path):
        journal, rest = (
            journal_of(path),
            read(path).join(folded, on="event_id", how="anti", maintain_order="left"),
        )
        draft = journal.with_name(f".{journal.name}.writing")
        draft.unlink(missing_ok=True)
        if rest.is_empty():
            journal.unlink(missing_ok=True)
        else:
            _write(draft, rest)
            draft.replace(journal)


def _write(journal: Path, events: pl.DataFrame) -> None:
    with os.fdopen(os.open(journal, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
        file.write(b"\n" + json.dumps(events.to_dicts()).encode())
        file.flush()
        os.fsync(file.fileno())
