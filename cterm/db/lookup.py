"""The one door through which a query reads the file: a table and some keys, with a bounded cache of rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import polars as pl

from cterm.db.session import Database, literal

K = TypeVar("K")
V = TypeVar("V")
Row = tuple[Any, ...]

# DuckDB leaves the index for a scan when more rows than about twice this are asked for at once.
_KEYS_A_STATEMENT = 400
# Fetching a row through the index costs as much as scanning this many.
_SCANNED_FOR_ONE = 300
_MISSING: Any = object()


class Cache(dict[K, V]):
    """A dict that starts afresh when it is full. Threads may share it."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self._size = size

    def keep(self, values: dict[K, V]) -> None:
        """Add some values."""
        if len(self) + len(values) > self._size:
            self.clear()
        self.update(values)


class Lookup(Generic[K, V]):
    """The rows of a table by their keys, which are text or whole numbers.

    `parse` makes a key's value of its rows, which have `columns` after the key. A key may have no row.
    """

    def __init__(
        self,
        db: Database,
        table: str,
        key: str,
        columns: str,
        parse: Callable[[K, list[Row]], V],
        *,
        cached: int = 200_000,
    ) -> None:
        self._db, self._table, self._key, self._parse = db, table, key, parse
        self._select = f"SELECT {key}, {columns} FROM {table}"
        self._cache: Cache[K, V] = Cache(cached)

    def __call__(self, keys: Iterable[K]) -> dict[K, V]:
        """The value of each key."""
        cached = self._cache.get
        found: dict[K, Any] = {key: cached(key, _MISSING) for key in keys}
        missing = [key for key, value in found.items() if value is _MISSING]
        if missing:
            rows = defaultdict(list)
            for row in self._fetch(missing):
                rows[row[0]].append(row)
            parse = self._parse
            fresh = {key: parse(key, rows[key]) for key in missing}
            self._cache.keep(fresh)
            found |= fresh
        return found

    def _fetch(self, keys: list[Any]) -> list[Row]:
        """A few keys go through the index, and many through one join."""
        with self._db.root.reused() as work:
            if len(keys) > _KEYS_A_STATEMENT and len(keys) * _SCANNED_FOR_ONE > self._size:
                with work.incoming(pl.DataFrame({self._key: keys})):
                    return work.rows(f"{self._select} SEMI JOIN incoming USING ({self._key})")
            if isinstance(keys[0], str):
                values = [literal(key) for key in keys if "\0" not in key]
            else:
                values = list(map(str, keys))
            return [
                row
                for first in range(0, len(values), _KEYS_A_STATEMENT)
                for row in work.rows(
                    f"{self._select} WHERE {self._key} IN ({','.join(values[first : first + _KEYS_A_STATEMENT])})"
                )
            ]

    @cached_property
    def _size(self) -> int:
        return int(self._db.read(f"SELECT count(*) FROM {self._table}")[0][0])
