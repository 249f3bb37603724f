"""Find the stale steps of a database, and run them."""

import hashlib
import json
import logging
import time
from importlib import import_module

import polars as pl

from cterm.db.session import Database
from cterm.derive.steps import STEPS, Step
from cterm.resources import resource

log = logging.getLogger("cterm")

SHIPPED = resource("data", "starter", "learned")
# What is given in the tables that also hold something derived.
_GIVEN = {
    "names": "SELECT * EXCLUDE (key) FROM names",
    "concepts": "SELECT * EXCLUDE (synonyms) FROM concepts WHERE origin = 'vocabulary'",
    "reviews": "SELECT term, concept_ids, relation FROM reviews WHERE NOT is_narrowed(scope)",
    "options": "SELECT value::JSON->>'threshold', value::JSON->>'borrow' FROM meta WHERE key = 'options'",
}


def is_current(db: Database) -> bool:
    """Whether this release's steps made the derived tables. It is quick enough for every query."""
    return set(db.query("SELECT step, version FROM steps").rows()) == {
        (step.name, step.edition) for step in STEPS
    }


def stale_steps(db: Database) -> dict[Step, str]:
    """The steps whose code or inputs changed since they ran, in order, each with its new fingerprint."""
    stored = dict(db.query("SELECT step, fingerprint FROM steps").rows())
    prints: dict[str, str] = {}
    for step in STEPS:
        for name in step.reads.split():
            prints[name] = prints.get(name) or _contents(db, name)
        inputs = [step.name, step.edition, *(prints[name] for name in step.reads.split())]
        prints[step.name] = hashlib.sha256(" ".join(inputs).encode()).hexdigest()[:16]
    return {step: prints[step.name] for step in STEPS if stored.get(step.name) != prints[step.name]}


def derive(db: Database) -> None:
    """Run the stale steps. Every change to a database ends with this."""
    from cterm.db.migrate import recreate  # SQLAlchemy is slow to import

    stale = stale_steps(db)
    # First, so that no step sees what a later one made of the former inputs.
    for step in stale:
        for table in step.writes.split():
            recreate(db, table)
    for step in stale:
        for table in step.extends.split():
            db.query(f"DELETE FROM {table} WHERE origin = 'training'")
    shipped = json.loads((SHIPPED / "steps.json").read_text(encoding="utf-8"))
    for step, fingerprint in stale.items():
        started = time.perf_counter()
        db.forget()
        with db.scratch() as work:
            if shipped.get(step.name) == fingerprint:
                for table in step.writes.split():
                    work.query(
                        f"INSERT INTO {table} FROM read_parquet($file)", file=f"{SHIPPED / table}.parquet"
                    )
            else:
                if step.progress:
                    log.info(step.progress)
                module, _, function = step.run.partition(".")
                getattr(import_module(f"cterm.derive.{module}"), function)(work)
        logging.getLogger("cterm.sql").debug("%8.3f s  the step %s", time.perf_counter() - started, step.name)
    db.forget()
    kept = [step.name for step in STEPS if step not in stale]
    db.query("DELETE FROM steps WHERE NOT list_contains($kept, step)", kept=kept or [""])
    if stale:
        rows = [(step.name, step.edition, fingerprint) for step, fingerprint in stale.items()]
        db.append("steps", pl.DataFrame(rows, ["step", "version", "fingerprint"], orient="row"))


def _contents(db: Database, table: str) -> str:
    """A hash of a given table's rows, in any order."""
    rows = _GIVEN.get(table, f"FROM {table}")
    text = "concat_ws(chr(31), *COLUMNS(*))"
    return str(db.value(f"SELECT coalesce(sum(md5_number_lower({text})), 0)::VARCHAR FROM ({rows})"))
