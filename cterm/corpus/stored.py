"""Keep track of the corpora that a database was trained on."""

from itertools import chain, count
from pathlib import Path

import polars as pl

from cterm.db.session import Database
from cterm.errors import CtermError


def stored_corpora(db: Database) -> pl.DataFrame:
    """`corpus`, `kind`, `documents` and `items`, by name."""
    return db.query("SELECT corpus, kind, documents, items FROM corpora ORDER BY corpus")


def name_of_digest(db: Database, digest: str) -> str | None:
    """The name under which these contents are stored, if they are."""
    name: str | None = db.value("SELECT corpus FROM corpora WHERE digest = $digest", digest=digest)
    return name


def free_name(db: Database, path: Path) -> str:
    """The file's name, else with its folder's, else with a number. The rest of a path may be private."""
    taken = set(stored_corpora(db)["corpus"])
    path = path.resolve()
    short, long = (
        name.encode(errors="replace").decode() for name in (path.name, f"{path.parent.name}/{path.name}")
    )
    names = chain([short, long], (f"{long}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def require_stored(db: Database, name: str) -> None:
    """Refuse a name that no stored corpus has."""
    names = stored_corpora(db)["corpus"].to_list()
    if name not in names:
        known = f"Its corpora: {', '.join(names)}." if names else "It has none; add one with cterm train."
        raise CtermError(f'The database has no corpus "{name}". {known}')


def delete_corpus(db: Database, name: str) -> None:
    """Delete one corpus's rows from every table that keeps any."""
    for table, has_corpus in _kept_tables():
        if has_corpus:
            db.query(f"DELETE FROM {table} WHERE corpus = $name", name=name)


def delete_everything_added(db: Database) -> None:
    """Delete all that users added: corpora, notes, inventories and reviews."""
    for table, _ in _kept_tables():
        db.query(f"DELETE FROM {table}")


def _kept_tables() -> list[tuple[str, bool]]:
    from cterm.db.schema import given_tables  # SQLAlchemy is slow to import

    return [(table.name, "corpus" in table.columns) for table in given_tables("user")]
