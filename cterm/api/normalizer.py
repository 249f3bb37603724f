"""Map terms to concepts from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import duckdb
import polars as pl

from cterm.api.locate import StrPath
from cterm.api.opening import database_to_read
from cterm.db.reading import open_database
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.files.results import row_status
from cterm.normalize import sql_function
from cterm.normalize.engine import Engine, engine_of
from cterm.normalize.pool import Pending, Pool, Work, usable_cores
from cterm.normalize.row_targets import RowTargets
from cterm.normalize.terms import Question
from cterm.records import Match
from cterm.settings import STAGES, Settings, listed

# A list, or a Polars, pandas or Arrow column.
Column = Iterable[Any]


class Normalizer:
    """Maps terms to the concepts of one database.

    It shows the database as it was when opened, can be shared by threads, and pickles as its path
    and settings, without `jobs`.

    Args:
        path: The database. By default `CTERM_DB`, else the default database, else the starter.
        stages: The stages to run. By default all of them.
        types: Semantic types or groups that a concept must have one of.
        min_confidence: Under this the answer is no concept. 0 gives the best candidate, if any.
        top: How many candidates to list.
        to: Sources whose codes to add, as `codes_SOURCE`, `code_SOURCE` and `code_name_SOURCE` columns.
            Candidates with such a code win.
        from_source: The source whose codes the terms are: ICD9CM, or any of the database's. A bare number is
            then a code, and so is one that two sources have.
        within: Ids or codes of concepts, or ranges of ICD-10-CM, that an answer must be or lie under.
        rollup: The same; `rollup_ids` says which of them each answer is or lies under.
        jobs: How many processes share a large batch; None for one on each usable core. They last until
            `close()`.
    """

    db: Database

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        stages: str | Iterable[str] | None = None,
        types: str | Iterable[str] | None = None,
        min_confidence: float | None = None,
        top: int = 5,
        to: str | Iterable[str] | None = None,
        from_source: str | None = None,
        within: str | Iterable[str] | None = None,
        rollup: str | Iterable[str] | None = None,
        jobs: int | None = 1,
    ) -> None:
        settings = Settings(
            stages=STAGES if stages is None else listed(stages),
            types=listed(types),
            min_confidence=min_confidence,
            top=top,
            to=listed(to),
            from_source=from_source,
            within=listed(within),
            rollup=listed(rollup),
        )
        self._open(database_to_read(path).absolute(), settings, usable_cores() if jobs is None else jobs)

    def normalize(self, term: str, context: str | None = None, *, details: str | None = None) -> Match:
        """The answer for one term.

        `context` is the sentence or document that it stands in; `details`, a specimen, unit or the like.
        """
        question = _question(term, context, details)
        return self._engine.answer(question).as_match(question.term)

    @property
    def jobs(self) -> int:
        """How many processes share a large batch."""
        return self._pool.jobs

    def answer_row(self, term: str, context: str | None, details: str | None) -> dict[str, Any]:
        """The same as a row of a batch, with its `status`."""
        question = _question(term, context, details)
        row = self._engine.answer(question).as_row(question.term, self.settings)
        return row | {"status": row_status(row)}

    def varied(self, **changes: Any) -> Self:
        """One with other settings on the same open database. Closing either closes both."""
        other = object.__new__(type(self))
        other._adopt(self.path, self.db, replace(self.settings, **changes), self._pool)
        return other

    def _open(self, path: Path, settings: Settings, jobs: int) -> None:
        db = open_database(path)
        self._adopt(path, db, settings, Pool(db.snapshot, jobs))

    def _adopt(self, path: Path, db: Database, settings: Settings, pool: Pool) -> None:
        self._pool: Pool = pool
        self._engine: Engine = engine_of(db, settings)
        self.path, self.db, self.settings = path, db, self._engine.settings

    def normalize_batch(
        self,
        terms: Column,
        contexts: Column | None = None,
        *,
        types: Column | None = None,
        starts: Column | None = None,
        ends: Column | None = None,
        details: Column | None = None,
        targets: Column | None = None,
    ) -> pl.DataFrame:
        """One row for each term, in order, with nulls and repeats kept.

        Args:
            terms: A list, or a Polars, pandas or Arrow column.
            contexts: For each term, the text that it stands in.
            types: For each term, comma-separated semantic types or groups to restrict it to.
            starts: For each term, where in its context it starts. By default its first occurrence.
            ends: For each term, where it ends (exclusive).
            details: For each term, what other cells of its row say, joined by |: "Urine|mg/dL".
            targets: For each term, the source to map it to, in place of `to`. An empty one means `to`.
        """
        columns = [_series("term", terms, pl.String())]
        for name, values, kind in [
            ("context", contexts, pl.String()),
            ("types", types, pl.String()),
            ("start", starts, pl.Int64()),
            ("end", ends, pl.Int64()),
            ("details", details, pl.String()),
            ("targets", targets, pl.String()),
        ]:
            if values is not None:
                columns.append(_series(name, values, kind))
                if len(columns[-1]) != len(columns[0]):
                    raise CtermError(
                        f"There are {len(columns[0])} terms but {len(columns[-1])} values for {name}. "
                        "Give one for each term."
                    )
        mentions = pl.DataFrame(columns)
        if targets is None:
            return self.submit(mentions)()
        first = mentions.select("targets").with_row_index().drop_nulls().unique("targets", keep="first")
        cells = {cell: f"targets[{place}]" for place, cell in first.sort("index").rows()}
        return self.submit(mentions.rename({"targets": "to"}), self.row_targets(cells))()

    def row_targets(self, cells: Mapping[str, str]) -> RowTargets:
        """Check the distinct cells of a column `to`, each with the place that a message names for it."""
        return RowTargets.of(self._engine, cells)

    def submit(self, mentions: pl.DataFrame, targets: RowTargets | None = None) -> Pending:
        """The same for rows with `term` and any of the other columns, without waiting for the workers."""
        return (targets or self.row_targets({})).submit(mentions, self._pool.submit)

    def share(self, work: Work, chunks: list[pl.DataFrame]) -> Pending:
        """Have the processes do some other work with the engine, a chunk each."""
        return self._pool.share(work, self._engine, chunks)

    def register(self, connection: duckdb.DuckDBPyConnection) -> None:
        """Give a DuckDB connection the function `cterm_normalize(term)`, for as long as this is open.

        It returns a struct with the columns of `normalize_batch`, and `status`.
        """
        sql_function.register(connection, self._engine)

    def close(self) -> None:
        """Let go of the database file, and stop the workers."""
        self._pool.close()
        self.db.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Path, Settings]:
        return self.path, self.settings

    def __setstate__(self, state: tuple[Path, Settings]) -> None:
        path, settings = state
        self._open(database_to_read(path), settings, 1)


def _question(term: object, context: object, details: object) -> Question:
    try:
        return Question(_cell(term), _cell(context), details=_cell(details))
    except TypeError as error:
        raise CtermError(f"Pass one text, or call normalize_batch() for several. ({error})") from error


def _series(name: str, values: Column, kind: pl.DataType) -> pl.Series:
    if isinstance(values, str):
        raise CtermError(f"Pass a list or column for {name}, or call normalize() for one term.")
    if hasattr(type(values), "columns") or isinstance(values, bytes | dict | set):
        raise CtermError(f"Pass a list or one column for {name}, not a {type(values).__name__}.")
    try:
        if type(values).__module__.startswith("pandas"):  # its columns may mix types, and kinds of null
            column: Any = values
            values = column.astype(object).where(column.notna(), None).tolist()
        if isinstance(values, pl.Series) or type(values).__module__.startswith("pyarrow"):
            series = pl.Series(name, values)
        else:
            series = pl.Series(name, [_cell(value) for value in values], pl.String)
            if kind.is_integer():
                series = series.cast(pl.Float64)
        return (series.fill_nan(None) if series.dtype.is_float() else series).cast(kind)
    except (pl.exceptions.PolarsError, TypeError, ValueError) as error:
        wanted = "whole numbers" if kind.is_integer() else "text"
        raise CtermError(
            f"Pass a list or column of {wanted} for {name}. ({str(error).splitlines()[0]})"
        ) from error


def _cell(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, Iterable):
        raise TypeError(f"one value is a {type(value).__name__}")
    # NaN, and pandas's own nulls, as they are left in a list made from a column.
    return None if type(value).__name__ in ("NAType", "NaTType") or value != value else str(value)
