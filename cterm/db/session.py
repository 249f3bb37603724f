"""A connection to a cterm database, and the one function that runs SQL on it."""

import logging
import re
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import duckdb
import polars as pl

from cterm.resources import resource

log = logging.getLogger("cterm.sql")

T = TypeVar("T")

CATALOG = "cterm"
# Up to this many keys, a join goes through an index, or skips the row groups of a sorted table that hold
# none.
INDEXED_KEYS = 2_000
_PARSER = duckdb.connect(config={"threads": 1})


def literal(text: object) -> str:
    """Text as a SQL string, for the few statements that take no parameters or cannot afford them."""
    return "'" + str(text).replace("'", "''") + "'"


@cache
def _file(name: str) -> str:
    return resource("sql", f"{name}.sql").read_text(encoding="utf-8")


@lru_cache(maxsize=1024)
def _parsed(sql: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """The statements, in which each `$name` reads the variable of that name, and those names."""
    statements, names = [], set()
    with _PARSER.cursor() as parser:
        for statement in parser.extract_statements(sql):
            text = statement.query
            for name in statement.named_parameters:
                text = re.sub(rf"\${name}\b", f"getvariable('{name}')", text)
                names.add(name)
            statements.append(text)
    return tuple(statements), frozenset(names)


class Snapshot(NamedTuple):
    """What a reader shows: a file as it was when opened, and the events of its journal."""

    path: Path
    stamp: tuple[int, int, int] | None
    events: pl.DataFrame


class Database:
    """One connection, with its own temporary tables. Use it from one thread at a time."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, parent: "Database | None" = None) -> None:
        self.connection = connection
        self.root: Database = parent.root if parent else self
        self.search_path: str = parent.search_path if parent else CATALOG
        # The keys on which the journal has spoken since the file was written. All its cursors share them.
        self.journaled: set[str] = parent.journaled if parent else set()
        self.snapshot: Snapshot | None = None  # a reader's
        self._variables: dict[str, Any] = {}
        self._idle: list[Database] = []
        self._kept: dict[Hashable, Any] = {}
        connection.execute(f"SET search_path = '{self.search_path}'")

    def shadow(self) -> None:
        """From now on, a table in memory hides the file's table of its name."""
        self.search_path = f"memory,{CATALOG}"
        self.connection.execute(f"SET search_path = '{self.search_path}'")

    @contextmanager
    def scratch(self) -> Iterator["Database"]:
        """Another connection to the same data, whose temporary tables vanish on exit."""
        with self.connection.cursor() as cursor:
            yield Database(cursor, self)

    @contextmanager
    def reused(self) -> Iterator["Database"]:
        """As `scratch`, for small jobs: the connection is kept for the next, with its variables.

        Thread-safe.
        """
        try:
            work = self._idle.pop()
        except IndexError:
            work = Database(self.connection.cursor(), self)
        yield work
        self._idle.append(work)

    def kept(self, name: Hashable, make: Callable[[], T]) -> T:
        """Something read from the file once, for all its connections."""
        if self.root is not self:
            return self.root.kept(name, make)
        if name not in self._kept:
            self._kept[name] = make()
        value: T = self._kept[name]
        return value

    def forget(self) -> None:
        """Drop all that is kept. A writer does so when it has changed tables."""
        if self.root is not self:
            self.root.forget()
        self._kept.clear()

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """The rows of a look-up that is too quick to go through a frame."""
        return self.connection.execute(sql).fetchall()

    def read(self, sql: str) -> list[tuple[Any, ...]]:
        """The same from any thread."""
        with self.root.reused() as work:
            return work.rows(sql)

    def run(self, name: str, /, **values: Any) -> pl.DataFrame:
        """Run `sql/NAME.sql` with a value for each `$name`.

        The result is that of its last statement, if that is a query.
        """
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
        with self.incoming(rows):
            self.connection.execute(f"CREATE OR REPLACE TEMP TABLE {table} AS FROM incoming")

    def append(self, table: str, rows: pl.DataFrame) -> None:
        """Add a frame's rows to a table, by column name."""
        with self.incoming(rows):
            self.connection.execute(f"INSERT INTO {table} BY NAME FROM incoming")

    def meta(self) -> dict[str, str]:
        """The facts recorded about this build."""
        return dict(self.query("SELECT key, value FROM meta ORDER BY key").iter_rows())

    def set_meta(self, **facts: object) -> None:
        """Record facts about this build, replacing earlier ones of the same name."""
        self.query("DELETE FROM meta WHERE list_contains($keys, key)", keys=list(facts))
        self.append("meta", pl.DataFrame({"key": list(facts), "value": list(map(str, facts.values()))}))

    @contextmanager
    def incoming(self, rows: pl.DataFrame) -> Iterator[None]:
        """Let one statement read a frame as the table `incoming`."""
        # Given a frame or a Python parameter, DuckDB imports pyarrow and pandas, which takes longer
        # than a query. Given a bare Arrow stream it imports nothing, so all values travel as one.
        self.connection.register("incoming", rows.rechunk().__arrow_c_stream__())
        yield
        self.connection.unregister("incoming")

    def _execute(self, sql: str, label: str, values: dict[str, Any]) -> pl.DataFrame:
        statements, names = _parsed(sql)
        if names != values.keys():
            raise TypeError(f"{label} takes {sorted(names)}, and was given {sorted(values)}")
        known = self._variables
        if new := {name: value for name, value in values.items() if known.get(name, known) != value}:
            self.put("arguments", pl.DataFrame({name: [value] for name, value in new.items()}))
            self.connection.execute(
                ";".join(f'SET VARIABLE "{name}" = (SELECT "{name}" FROM arguments)' for name in new)
            )
            known |= new
        result = pl.DataFrame()
        for number, statement in enumerate(statements, 1):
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
