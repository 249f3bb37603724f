"""Open the database that a call means, building the starter or upgrading an old file first if need be."""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

import cterm
from cterm.api.finishing import finish
from cterm.api.locate import STARTER_RELEASE, StrPath, database_to_build, named_database
from cterm.db.journal import HAS_JOURNAL
from cterm.db.reading import FORMATS, open_any_format, open_database
from cterm.db.session import Database
from cterm.derive.running import is_current, stale_steps

log = logging.getLogger("cterm")

OLD_STARTER = (
    "This database began as an earlier starter, and keeps that vocabulary. Its training and decisions "
    "follow if you move it to today's with: cterm build-db --replace --db {path}"
)


def database_to_read(path: StrPath | None) -> Path:
    """A file in today's format. The starter stands in for a default database that was never built."""
    found = database_to_build(path)
    if not named_database(path) and not found.exists():
        # As progress: the command line shows it unless it is quiet, and Python only to one who asks.
        log.info(
            "Using the starter vocabulary, whose ids are not all UMLS CUIs. "
            "Load your own with cterm build-db."
        )
        found = _starter()
    if _is_current(found):
        return found
    target = found if _is_writable(found) else _cached_copy(found)
    if target == found or not (target.exists() and _is_current(target)):
        _upgrade(found, target)
    return target


@contextmanager
def reading(path: StrPath | None) -> Iterator[Database]:
    """Open a database read-only."""
    db = open_database(database_to_read(path))
    with closing(db.connection):
        yield db


@contextmanager
def changing(path: StrPath | None, *, source: Path | None = None) -> Iterator[Database]:
    """Change given tables; the stale steps then run. A default database begins as the starter."""
    from cterm.db.writing import updating, writer_lock

    target = database_to_build(path)
    with writer_lock(target), updating(target, source=source or database_to_read(path)) as db:
        yield db
        finish(db)


def migrate(db: StrPath | None = None) -> bool:
    """Bring a database to this version's format, and run its stale steps. Returns whether it needed that."""
    path = database_to_build(db)
    if _is_current(path):
        with reading(path) as opened:
            if not stale_steps(opened) and HAS_JOURNAL not in opened.meta():
                return False
    with changing(path, source=path):
        return True


def _is_current(path: Path) -> bool:
    db, version = open_any_format(path)
    with closing(db.connection):
        return version == FORMATS[-1] and is_current(db)


def _is_writable(path: Path) -> bool:
    return os.access(path.resolve().parent, os.W_OK)


def _cached_copy(path: Path) -> Path:
    facts = path.stat()
    digest = hashlib.sha256(os.fsencode(f"{path.resolve()} {facts.st_size} {facts.st_mtime_ns}")).hexdigest()
    return platformdirs.user_cache_path("cterm") / f"upgraded-{digest[:16]}.duckdb"


def _upgrade(path: Path, target: Path) -> None:
    from cterm.db.writing import writer_lock

    with writer_lock(target):
        if target.exists() and _is_current(target):  # another process did it while this one waited
            return
        where = "" if target == path else f" Its folder is read-only, so the upgraded copy is {target}."
        log.warning("Upgrading %s for this version of cterm. This happens once.%s", path, where)
        with changing(target, source=path) as db:
            meta = db.meta()
        if meta.get("release") == STARTER_RELEASE and "upgraded_from" in meta:
            log.warning(OLD_STARTER.format(path=target))


def _starter() -> Path:
    path = platformdirs.user_cache_path("cterm") / f"starter-{cterm.__version__}-{FORMATS[-1]}.duckdb"
    if not path.exists():
        from cterm.db.writing import writer_lock

        with writer_lock(path):
            if not path.exists():  # another process may have built it while this one waited
                log.warning(
                    "Building the starter vocabulary. This happens once, and takes about half a minute."
                )
                from cterm.api.build import build

                build(db=path)
    return path
