"""Decide which database file a call means."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

import cterm
from cterm.db.reading import FORMATS
from cterm.db.session import Database

log = logging.getLogger("cterm")

StrPath = str | os.PathLike[str]


def _named(path: StrPath | None) -> Path | None:
    given = path or os.environ.get("CTERM_DB")
    return Path(given).expanduser() if given else None


def database_to_build(path: StrPath | None) -> Path:
    """The given path, else `CTERM_DB`, else the user's default database."""
    return _named(path) or platformdirs.user_data_path("cterm") / "cterm.duckdb"


def database_to_read(path: StrPath | None) -> Path:
    """As `database_to_build`, but the starter stands in for a default database that was never built."""
    found = database_to_build(path)
    if _named(path) or found.exists():
        return found
    log.warning(
        "Using the starter vocabulary, whose ids are not all UMLS CUIs. Load your own with cterm build-db."
    )
    return _starter()


@contextmanager
def database_to_update(path: StrPath | None) -> Iterator[Database]:
    """Open a database for a change. A default database that was never built begins as the starter."""
    from cterm.db.writing import updating, writer_lock

    target = database_to_build(path)
    with writer_lock(target), updating(target, source=database_to_read(path)) as db:
        yield db


def _starter() -> Path:
    path = platformdirs.user_cache_path("cterm") / f"starter-{cterm.__version__}-{FORMATS[-1]}.duckdb"
    if not path.exists():
        from cterm.api.build import build
        from cterm.db.writing import writer_lock

        with writer_lock(path):
            if not path.exists():  # another process may have built it while this one waited
                log.warning("Building the starter vocabulary. This happens once, and takes about a minute.")
                build(db=path)
    return path
