"""The one door through which a query reads the file: a table and some keys, with a bounded cache of rows."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, TypeVar

import polars as pl

from cterm.db.session import INDEXED_KEYS, Database, literal

K = TypeVar("K")
V = TypeVar("V")
Row = tuple[Any, ...]

# So few keys are quicker written into the statement than passed as a table.
_FEW = 100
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
        """Keys go through the index, unless they are so many that one scan of the table is quicker."""
        with self._db.root.reused() as work:
            if len(keys) <= _FEW:
                values = [
                    literal(key) if isinstance(key, str) else str(key) for key in keys if "\0" not in str(key)
                ]
                return (
                    work.rows(f"{self._select} WHERE {self._key} IN ({','.join(values)})") if values else []
                )
            is_scan = len(keys) > INDEXED_KEYS and len(keys) * _SCANNED_FOR_ONE > self._size
            rows = []
            for some in pl.DataFrame({self._key: keys}).iter_slices(len(keys) if is_scan else INDEXED_KEYS):
                with work.incoming(some):
                    rows += work.rows(f"{self._select} SEMI JOIN incoming USING ({self._key})")
            return rows

    @cached_property
    def _size(self) -> int:
        return int(self._db.read(f"SELECT count(*) FROM {self._table}")[0][0])
