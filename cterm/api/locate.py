"""Decide which database file a call means."""

import os
from pathlib import Path

import platformdirs

StrPath = str | os.PathLike[str]
STARTER_RELEASE = "cterm starter"


def named_database(path: StrPath | None) -> Path | None:
    """The given path, else `CTERM_DB`."""
    given = path or os.environ.get("CTERM_DB")
    return Path(given).expanduser() if given else None


def database_to_build(path: StrPath | None) -> Path:
    """The named database, else the user's default one."""
    return named_database(path) or platformdirs.user_data_path("cterm") / "cterm.duckdb"
