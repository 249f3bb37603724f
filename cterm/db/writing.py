"""Write a database all at once or not at all.

DuckDB lets a writer lock out every reader. So a writer works on a copy in a folder beside the
file, and renames it over the file on success. A lock makes writers take turns.
"""

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
import polars as pl
from filelock import FileLock, Timeout

import cterm
from cterm.db import journal
from cterm.db.migrate import drop_leftovers, migrate
from cterm.db.reading import close_left_open, connect, open_any_format
from cterm.db.schema import given_tables, metadata
from cterm.db.session import CATALOG, Database, literal
from cterm.errors import CtermError
from cterm.renaming import rename_over

log = logging.getLogger("cterm")

# Tables are sorted by their look-up key. With small row groups, the minimum and maximum that DuckDB
# keeps for each one make an index that costs no memory to build.
_ATTACH_OPTIONS = "TYPE duckdb, ROW_GROUP_SIZE 8192"
# DuckDB would take most of the machine. Past this it spills to the folder of the draft.
DEFAULT_MEMORY_LIMIT = "4GB"


@contextmanager
def writer_lock(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Wait until no other process writes this database. One thread may hold the lock twice."""
    close_left_open()
    path = path.resolve()
    lock = FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout as error:
        if not wait:
            raise CtermError(f"Another cterm is writing {path}.") from error
        log.warning("Waiting for another cterm to finish writing %s", path)
        lock.acquire()
    except OSError as error:
        raise CtermError(f"Cannot write {path}: {error.strerror}. Choose another place with --db.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def creating(path: Path, *, replace: bool, memory_limit: str | None = None) -> Iterator[Database]:
    """A new database. It starts with the tables that users gave to the one it replaces."""
    with _workshop(path) as draft:
        if path.exists():
            open_any_format(path)[0].connection.close()
            if not replace:
                raise CtermError(f"{path} exists. Pass --replace to rebuild it, or another path with --db.")
        migrate(draft)
        with _drafting(draft, memory_limit) as db:
            if path.exists():
                _carry_over(db, path, draft.with_name("old.duckdb"))
            with _folding(db, path, path) as folded:
                yield db
        _publish(draft, path, folded)


@contextmanager
def updating(path: Path, *, source: Path | None = None) -> Iterator[Database]:
    """Change a database, migrating it first. With `source`, start from a copy of that one instead."""
    with _workshop(path) as draft:
        _migrated_copy(source or path, draft)
        if source and source.resolve() != path.resolve():
            journal.set_aside(path)
        compact = draft.with_name("compact.duckdb")
        with _drafting(draft, None) as db:
            with _folding(db, source or path, path) as folded:
                yield db
            # Deleted rows, which may be patient text, linger in a file's free blocks. A copy has none.
            db.connection.execute(f"ATTACH {literal(compact)} AS compact ({_ATTACH_OPTIONS})")
            db.connection.execute(f"COPY FROM DATABASE {CATALOG} TO compact")
            db.connection.execute("CHECKPOINT compact")
        _publish(compact, path, folded)


def copy_database(source: Path, path: Path) -> None:
    """Make a database that does not exist yet a copy of another, ready for a journal."""
    with writer_lock(path):
        if not path.exists():
            with _workshop(path) as draft:
                _noted_copy(source, draft)
                journal.journal_of(path).touch(0o600)
                _publish(draft, path)


def note_journal(path: Path, let_go: Callable[[], None]) -> None:
    """Record in a file that it has a journal. This waits for no other writer, which records that itself."""
    with writer_lock(path, wait=False):
        db = open_any_format(path)[0]
        with db.connection:
            if journal.HAS_JOURNAL in db.meta() or not journal.journal_of(path).exists():
                return
        with _workshop(path) as draft:
            _noted_copy(path, draft)
            _publish(draft, path, let_go=let_go)


def _noted_copy(source: Path, draft: Path) -> None:
    with connect(draft.with_name("spill")) as connection:
        connection.execute(f"ATTACH {literal(shutil.copyfile(source, draft))} AS {CATALOG} (TYPE duckdb)")
        Database(connection).set_meta(**{journal.HAS_JOURNAL: "yes"})
        connection.execute(f"CHECKPOINT {CATALOG}")


@contextmanager
def _folding(db: Database, source: Path, path: Path) -> Iterator[pl.DataFrame]:
    """Record a journal's events in a draft and, once it is ready, whether more have come since."""
    folded = journal.own(db, journal.read(source))
    journal.record(db, folded)
    yield folded
    db.query(f"DELETE FROM meta WHERE key = '{journal.HAS_JOURNAL}'")
    if journal.own(db, journal.read(path)).join(folded, on="event_id", how="anti").height:
        db.set_meta(**{journal.HAS_JOURNAL: "yes"})


@contextmanager
def _workshop(path: Path) -> Iterator[Path]:
    """Hold the lock and give a path for the draft, in a folder that only its owner can enter."""
    folder = path.resolve().with_name(f".{path.resolve().name}.writing")
    with writer_lock(path):
        _refuse_stale_log(path)
        shutil.rmtree(folder, ignore_errors=True)  # left by a writer that was killed
        try:
            folder.mkdir(mode=0o700)
            if not path.exists():
                journal.set_aside(path)
            yield folder / "draft.duckdb"
        except duckdb.OutOfMemoryException as error:
            raise CtermError(
                f"Memory or disk ran out while writing {path}; nothing was changed. "
                "Free some, or raise --memory-limit."
            ) from error
        except (OSError, duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
            raise CtermError(
                f"Could not write {path}; nothing was changed. "
                f"Check the free space and permissions. ({error})"
            ) from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _drafting(draft: Path, memory_limit: str | None) -> Iterator[Database]:
    with connect(draft.with_name("spill")) as connection:
        connection.execute(f"ATTACH {literal(draft)} AS {CATALOG} ({_ATTACH_OPTIONS})")
        try:
            connection.execute(f"SET memory_limit = {literal(memory_limit or DEFAULT_MEMORY_LIMIT)}")
        except duckdb.Error as error:
            raise CtermError(f'"{memory_limit}" is not a memory limit. Write it like 2GB.') from error
        db = Database(connection)
        drop_leftovers(db)
        db.run("text/macros")
        db.set_meta(cterm_version=cterm.__version__)
        yield db
        present = db.query("SELECT table_name FROM duckdb_tables() WHERE NOT temporary").to_series()
        private = [
            each.name for each in metadata.sorted_tables if each.info["private"] and each.name in present
        ]
        if any(db.value(f"SELECT 1 FROM {table} LIMIT 1") for table in private):
            draft.with_name("private").touch()
        connection.execute(f"CHECKPOINT {CATALOG}")


def _migrated_copy(source: Path, copy: Path) -> None:
    open_any_format(source)[0].connection.close()
    shutil.copyfile(source, copy)
    migrate(copy)


def _carry_over(db: Database, path: Path, copy: Path) -> None:
    _migrated_copy(path, copy)
    db.connection.execute(f"ATTACH {literal(copy)} AS old (READ_ONLY)")
    for table in given_tables("user"):
        db.connection.execute(f"INSERT INTO {table.name} BY NAME FROM old.{table.name}")
    db.set_meta(database_id=db.value("SELECT value FROM old.meta WHERE key = 'database_id'"))
    db.connection.execute("DETACH old")
    copy.unlink()


def _refuse_stale_log(path: Path) -> None:
    """DuckDB would replay a client's log onto whatever file then has the name, and corrupt it."""
    wal = path.resolve().with_name(f"{path.resolve().name}.wal")
    if wal.exists():
        raise CtermError(
            f"{wal} holds changes that a DuckDB client has not merged into {path}; "
            f"nothing was changed. Close the "
            "client or, if it died, open the database in one and run CHECKPOINT. "
            "Or delete the log to drop them."
        )


def _publish(
    draft: Path, path: Path, folded: pl.DataFrame | None = None, let_go: Callable[[], None] = close_left_open
) -> None:
    _refuse_stale_log(path)
    if draft.with_name("private").exists():
        draft.chmod(0o600)
    elif path.exists():
        shutil.copymode(path, draft)
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    try:
        rename_over(draft, path.resolve(), let_go)
    except PermissionError as error:
        raise CtermError(
            f"Could not replace {path}; nothing was changed. Windows replaces no file that is open: "
            "stop cterm serve, close any Normalizer or DuckDB client that has it, and try again."
        ) from error
    if folded is not None and journal.journal_of(path).exists():
        with suppress(OSError):  # the events are in the file, and applying them again does nothing
            journal.drop(path, folded)
