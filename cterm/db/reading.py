"""Open a database file without locking out other readers."""

import re
import shutil
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import duckdb
import platformdirs

from cterm.db import journal
from cterm.db.session import CATALOG, INDEXED_KEYS, Database, Snapshot, literal
from cterm.errors import CtermError

# The Alembic revisions, oldest first. They are listed here because a query does not import Alembic.
FORMATS = ("0001", "0002", "0003")
# Readers that no caller holds, and that are only kept open for a next call. Whoever pops one owns it.
LEFT_OPEN: dict[object, "Closable"] = {}


class Closable(Protocol):
    """What holds a file open."""

    def close(self) -> None:
        """Let go of it."""


def close_left_open(*keys: object) -> None:
    """Close some of them, or all. A writer does so first, since Windows replaces no file that is open."""
    for key in keys or list(LEFT_OPEN):
        if reader := LEFT_OPEN.pop(key, None):
            reader.close()


def connect(spill: Path) -> duckdb.DuckDBPyConnection:
    """An empty in-memory instance to attach a file to.

    `duckdb.connect(path)` would share one instance within the process, and with it the contents
    that the file had before a rebuild.
    """
    connection = duckdb.connect(
        config={
            "temp_directory": str(spill),
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
            "dynamic_or_filter_threshold": INDEXED_KEYS,
        }
    )
    return connection.execute("SET enable_progress_bar = false")


def _spill_folder() -> Path:
    """A new name in a folder that only its owner can enter.

    What a killed reader left there goes after a day.
    """
    place = platformdirs.user_cache_path("cterm") / "spill"
    with suppress(OSError):  # few queries spill, so a home that cannot be written stops only those
        place.mkdir(0o700, parents=True, exist_ok=True)
        for each in place.iterdir():
            if each.stat().st_mtime < time.time() - 86_400:
                shutil.rmtree(each)
    return place / uuid.uuid4().hex


def open_any_format(path: Path) -> tuple[Database, str]:
    """Open a cterm database of this or an earlier format read-only, and say which format it has."""
    if not path.is_file():
        raise CtermError(f"There is no database at {path}. Make one with: cterm build-db SOURCE --db {path}")
    connection = connect(_spill_folder())
    foreign = f"{path} is not a cterm database. Pass another file with --db, or make one with cterm build-db."
    newer = f"{path} was written by a newer version of cterm. Upgrade cterm to open it."
    try:
        connection.execute(f"ATTACH {literal(path.absolute())} AS {CATALOG} (READ_ONLY, TYPE duckdb)")
        db = Database(connection)
        version = db.value("SELECT version_num FROM alembic_version, meta WHERE key = 'cterm_version'")
    except duckdb.Error as error:
        connection.close()
        if "lock" in str(error).lower().replace("block", ""):
            raise CtermError(
                f"Another program has {path} open for writing. Close it, or open the file read-only there."
            ) from error
        if isinstance(error, duckdb.OutOfMemoryException):
            raise
        if re.search("(?i)corrupt|checksum|could not read|serializ", str(error)):
            raise CtermError(
                f"{path} is damaged or cut off. Restore a copy, or build it again at another path."
            ) from error
        raise CtermError(newer if "version number" in str(error) else foreign) from error
    if version not in FORMATS:
        connection.close()
        raise CtermError(foreign if version is None else newer)
    return db, version


def open_database(path: Path) -> Database:
    """Open a cterm database read-only, with its journal applied. It keeps showing this moment's contents."""
    events = journal.read(path)  # first: a writer publishes the file before it shortens the journal
    db = _open(Snapshot(path, stamp(path), events))
    journal.report_mismatch(db, path, events)
    return db


def open_again(snapshot: Snapshot) -> Database | None:
    """What another reader shows, on one thread. None if its file has been replaced or removed."""
    if stamp(snapshot.path) != snapshot.stamp:
        return None
    db = _open(snapshot)
    if stamp(snapshot.path) != snapshot.stamp:
        db.connection.close()
        return None
    db.connection.execute("SET threads = 1")
    return db


def stamp(path: Path) -> tuple[int, int, int] | None:
    """What changes when a file is written or replaced. None if there is no file."""
    with suppress(FileNotFoundError, NotADirectoryError):
        facts = path.stat()
        return facts.st_ino, facts.st_size, facts.st_mtime_ns
    return None


def _open(snapshot: Snapshot) -> Database:
    path = snapshot.path
    db, version = open_any_format(path)
    if version != FORMATS[-1]:
        db.connection.close()
        raise CtermError(f"{path} has an older format. Bring it up to date with: cterm migrate --db {path}")
    db.shadow()
    journal.overlay(db, snapshot.events)
    db.snapshot = snapshot
    return db
