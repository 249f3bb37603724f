"""A connection to a cterm database, and the one function that runs SQL on it."""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import duckdb
import polars as pl

from cterm.resources import resource

log = logging.getLogger("cterm.sql")

CATALOG = "cterm"
_PARSER = duckdb.connect(config={"threads": 1})


def literal(text: object) -> str:
    """Text as a SQL string, for the few statements (ATTACH, COPY) that take no parameters."""
    return "'" + str(text).replace("'", "''") + "'"


@cache
def _file(name: str) -> str:
    return resource("sql", f"{name}.sql").read_text(encoding="utf-8")


@lru_cache(maxsize=1024)
def _statements(sql: str) -> tuple[str, ...]:
    """Split SQL into statements in which each `$name` reads the variable of that name."""
    statements = []
    with _PARSER.cursor() as parser:
        for statement in parser.extract_statements(sql):
            text = statement.query
            for name in statement.named_parameters:
                text = re.sub(rf"\${name}\b", f"getvariable('{name}')", text)
            statements.append(text)
    return tuple(statements)


class Database:
    """One connection, with its own temporary tables. Use it from one thread at a time."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        connection.execute(f"USE {CATALOG}")

    @contextmanager
    def scratch(self) -> Iterator["Database"]:
        """Another connection to the same data, whose temporary tables vanish on exit."""
        with self.connection.cursor() as cursor:
            yield Database(cursor)

    def run(self, name: str, /, **values: Any) -> pl.DataFrame:
        """Run `sql/NAME.sql`. The result is that of its last statement, if that is a query."""
        return self._execute(_file(name), name, values)

    def query(self, sql: str, /, **values: Any) -> pl.DataFrame:
        """Run SQL that is too short to deserve a file."""
        return self._execute(sql, sql[:40], values)

    def value(self, sql: str, /, **values: Any) -> Any:
        """The first cell of a query's result, or None when it has no row."""
        result = self.query(sql, **values)
        return result.row(0)[0] if result.height else None

    def put(self, table: str, rows: pl.DataFrame) -> None:
        """Make a frame the temporary table of that name."""
        with self._incoming(rows):
            self.connection.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS FROM incoming")

    def append(self, table: str, rows: pl.DataFrame) -> None:
        """Add a frame's rows to a table, by column name."""
        with self._incoming(rows):
            self.connection.execute(f"INSERT INTO {table} BY NAME FROM incoming")

    def meta(self) -> dict[str, str]:
        """The facts recorded about this build."""
        return dict(self.query("SELECT key, value FROM meta ORDER BY key").iter_rows())

    def set_meta(self, **facts: object) -> None:
        """Record facts about this build, replacing earlier ones of the same name."""
        self.query("DELETE FROM meta WHERE list_contains($keys, key)", keys=list(facts))
        self.append("meta", pl.DataFrame({"key": list(facts), "value": list(map(str, facts.values()))}))

    @contextmanager
    def _incoming(self, rows: pl.DataFrame) -> Iterator[None]:
        # Given a frame or a Python parameter, DuckDB imports pyarrow and pandas, which takes longer
        # than a query. Given a bare Arrow stream it imports nothing, so all values travel as one.
        self.connection.register("incoming", rows.rechunk().__arrow_c_stream__())
        yield
        self.connection.unregister("incoming")

    def _execute(self, sql: str, label: str, values: dict[str, Any]) -> pl.DataFrame:
        if values:
            self.put("arguments", pl.DataFrame({name: [value] for name, value in values.items()}))
        for name in values:
            self.connection.execute(f'SET VARIABLE "{name}" = (SELECT "{name}" FROM arguments)')
        result = pl.DataFrame()
        for number, statement in enumerate(_statements(sql), 1):
            started = time.perf_counter()
            relation = self.connection.sql(statement)
            result = pl.DataFrame() if relation is None else _fetch(relation)
            log.debug("%8.3f s  %s, statement %d", time.perf_counter() - started, label, number)
        return result


def _fetch(relation: duckdb.DuckDBPyRelation) -> pl.DataFrame:
    try:
        return pl.DataFrame(relation)
    except pl.exceptions.ComputeError as error:  # the Arrow stream flattens a late error to text
        message = str(error).removeprefix("got external error: ")
        kind = duckdb.OutOfMemoryException if message.startswith("Out of Memory") else duckdb.Error
        raise kind(message) from error
