"""Map terms to concepts from Python."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import polars as pl

from cterm.api.codes import as_loaded, with_codes
from cterm.api.locate import StrPath, database_to_read
from cterm.db.reading import open_database
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.normalize.batch import normalize
from cterm.records import Match
from cterm.settings import STAGES, Settings

# A list, or a Polars, pandas or Arrow column.
Column = Iterable[Any]


def listed(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """Names given as a list or as comma-separated text."""
    parts = names.split(",") if isinstance(names, str) else names or ()
    return tuple(part.strip() for part in parts if part.strip())


class Normalizer:
    """Maps terms to the concepts of one database.

    It shows the database as it was when opened, can be shared by threads, and pickles as its path
    and settings.

    Args:
        path: The database. By default `CTERM_DB`, else the default database, else the starter.
        stages: The stages to run. By default all of them.
        types: Semantic types or groups that a concept must have one of.
        min_confidence: Under this the answer is no concept. 0 gives the best candidate, if any.
        top: How many candidates to list.
        to: Sources whose codes to add, as `codes_SOURCE` columns. Candidates with such a code win.
    """

    _db: Database

    def __init__(
        self,
        path: StrPath | None = None,
        *,
        stages: str | Iterable[str] | None = None,
        types: str | Iterable[str] | None = None,
        min_confidence: float | None = None,
        top: int = 5,
        to: str | Iterable[str] | None = None,
    ) -> None:
        settings = Settings(
            stages=STAGES if stages is None else listed(stages),
            types=listed(types),
            min_confidence=min_confidence,
            top=top,
            to=listed(to),
        )
        self.__setstate__((database_to_read(path).absolute(), settings))
        if settings.to:
            self._settings = replace(settings, to=as_loaded(self._db, settings.to))

    def normalize(self, term: str, context: str | None = None) -> Match:
        """The answer for one term. `context` is the sentence or document that it stands in."""
        return Match.from_row(self.normalize_batch([term], [context]).row(0, named=True))

    def normalize_batch(
        self,
        terms: Column,
        contexts: Column | None = None,
        *,
        types: Column | None = None,
        starts: Column | None = None,
        ends: Column | None = None,
    ) -> pl.DataFrame:
        """One row for each term, in order, with nulls and repeats kept.

        Args:
            terms: A list, or a Polars, pandas or Arrow column.
            contexts: For each term, the text that it stands in.
            types: For each term, comma-separated semantic types or groups to restrict it to.
            starts: For each term, where in its context it starts. By default its first occurrence.
            ends: For each term, where it ends (exclusive).
        """
        columns = [_series("term", terms, pl.String())]
        for name, values, kind in [
            ("context", contexts, pl.String()),
            ("types", types, pl.String()),
            ("start", starts, pl.Int64()),
            ("end", ends, pl.Int64()),
        ]:
            if values is not None:
                columns.append(_series(name, values, kind))
                if len(columns[-1]) != len(columns[0]):
                    raise CtermError(
                        f"There are {len(columns[0])} terms but {len(columns[-1])} values for {name}. "
                        "Give one for each term."
                    )
        return with_codes(
            self._db, normalize(self._db, pl.DataFrame(columns), self._settings), self._settings.to
        )

    def close(self) -> None:
        """Let go of the database file."""
        self._db.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> tuple[Path, Settings]:
        return self.path, self._settings

    def __setstate__(self, state: tuple[Path, Settings]) -> None:
        self.path, self._settings = state
        self._db = open_database(self.path)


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
