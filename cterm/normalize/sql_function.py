"""The engine as a function of a user's own DuckDB connection."""

import threading
from contextlib import suppress
from typing import Any

import duckdb
import polars as pl

from cterm.files.results import STATUS
from cterm.normalize.engine import Engine

NAME = "cterm_normalize"
_ANSWERS_KEPT = 100_000


def register(connection: duckdb.DuckDBPyConnection, engine: Engine) -> None:
    """Give a connection the function, in place of any that it was given before."""
    answers = _Answers(engine)
    columns = connection.from_arrow(answers.none.to_arrow())
    with suppress(duckdb.InvalidInputException):
        connection.remove_function(NAME)
    options: dict[str, Any] = {"type": "arrow", "null_handling": "special"}
    connection.create_function(
        NAME,
        lambda terms: answers.of(pl.Series("term", terms, pl.String)).to_struct().to_arrow(),
        [duckdb.sqltype("VARCHAR")],
        duckdb.struct_type(dict(zip(columns.columns, columns.types, strict=True))),
        **options,
    )


class _Answers:
    """DuckDB asks for 2,048 rows at a time, so a term that a column repeats is remembered between calls."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self.none = self._known = self._worked(pl.Series("term", [], pl.String))
        self._places: dict[str | None, int] = {}

    def of(self, terms: pl.Series) -> pl.DataFrame:
        """One result row for each term."""
        asked = terms.to_list()
        with self._lock:
            if len(self._places) > _ANSWERS_KEPT:
                self._known, self._places = self.none, {}
            if new := [term for term in dict.fromkeys(asked) if term not in self._places]:
                fresh, first = self._worked(pl.Series("term", new, pl.String)), self._known.height
                self._known = pl.concat([self._known, fresh], rechunk=True)
                self._places.update({term: place for place, term in enumerate(new, first)})
            return self._known[pl.Series([self._places[term] for term in asked], dtype=pl.UInt32)]

    def _worked(self, terms: pl.Series) -> pl.DataFrame:
        return self._engine.frame(terms.to_frame()).with_columns(STATUS)
