"""The learned rewrites, and the search for those that turn a text into a key.

An insertion may fit at every place of a term, so trying them all would make thousands of strings. But
wherever a rewrite is applied, it changes the sum of the term's letters by the same amount. One addition and
one test of the filter therefore rule out nearly every rewrite before any string is made.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import polars as pl
from ahocorasick_rs import AhoCorasick

from cterm.db.key_filter import Numbers, letter_sums
from cterm.normalize.tables import Tables
from cterm.settings import Settings

_BEGIN, _END = "\x02", "\x03"
# Two edits in a row try only this many of the rewrites that fit a term: the best supported.
_BRANCHES = 16
_TEXTS_AT_ONCE = 500


class Rewrite(NamedTuple):
    """A row of `rewrites`."""

    needle: str
    replacement: str
    pattern: str
    unit: str
    origin: str
    positives: int
    negatives: int
    score: float

    def apply(self, marked: str) -> list[str]:
        """The keys that a marked key is rewritten to, one for each place where this fits."""
        needle, replacement = self.needle, self.replacement
        if not needle:
            return [f"{marked[1:place]}{replacement}{marked[place:-1]}" for place in range(1, len(marked))]
        keys, place = [], marked.find(needle)
        while place >= 0:
            keys.append(f"{marked[:place]}{replacement}{marked[place + len(needle) :]}"[1:-1])
            place = marked.find(needle, place + 1)
        return keys


# A text's place, the keys that some rewrites give it, and those rewrites.
_Tried = tuple[int, list[str], tuple[Rewrite, ...]]


class Rewritten(NamedTuple):
    """A text that some rewrites may have turned into a key."""

    place: int  # of the text, among those that were given
    key: str
    rewrites: tuple[Rewrite, ...]


class Rewrites:
    """The rewrites of some origins and units."""

    def __init__(self, tables: Tables, origins: tuple[str, ...], units: tuple[str, ...]) -> None:
        self._filter = tables.filter
        with tables.db.reused() as work:
            rows = work.query(f"SELECT {', '.join(Rewrite._fields)}, is_insertion FROM rewrites").filter(
                pl.col("origin").is_in(origins), pl.col("unit").is_in(units)
            )
        # Of two patterns with the same effect, the better one speaks.
        rows = rows.sort("needle", "replacement", -pl.col("score"), "pattern", "origin").unique(
            ["needle", "replacement"], keep="first", maintain_order=True
        )
        self._rewrite = cache(lambda row: Rewrite(*rows.row(row)[: len(Rewrite._fields)]))
        self._changes = letter_sums(rows["replacement"].to_list()) - letter_sums(rows["needle"].to_list())
        self._supports = np.where(rows["is_insertion"].to_numpy(), 0, rows["positives"].to_numpy())
        # Each needle's rewrites are a range of rows. Those of the empty needle, which fit any text, come
        # last.
        ranges = rows.with_row_index().group_by("needle").agg(first=pl.col("index").min(), size=pl.len())
        ranges = ranges.sort(pl.col("needle") == "", "needle")
        needles = [each for each in ranges["needle"] if each]
        self._automaton, self._anywhere = AhoCorasick(needles), range(len(needles), ranges.height)
        self._firsts, self._sizes = (ranges[name].cast(pl.Int64).to_numpy() for name in ("first", "size"))

    def once(self, keys: Sequence[str]) -> list[Rewritten]:
        """Each key rewritten once, anywhere, where that may give a key."""
        found: list[_Tried] = []
        for offset, marked, sums, texts, rows in self._fitting(keys):
            likely = self._filter.holds(sums[texts] + self._changes[rows])
            for text, row in zip(texts[likely].tolist(), rows[likely].tolist(), strict=True):
                rewrite = self._rewrite(row)
                found.append((offset + text, rewrite.apply(marked[text]), (rewrite,)))
        return self._keys(found)

    def twice(self, keys: Sequence[str]) -> list[Rewritten]:
        """The same for two rewrites in a row, that each change something that is there."""
        found: list[_Tried] = []
        one, other = np.triu_indices(_BRANCHES)
        for offset, marked, sums, texts, rows in self._fitting(keys):
            supported = self._supports[rows] > 0
            texts, rows = texts[supported], rows[supported]
            order = np.lexsort((rows, -self._supports[rows], texts))
            texts, rows = texts[order], rows[order]
            places = np.arange(len(texts)) - np.searchsorted(texts, texts)
            best, kept = np.full((len(marked), _BRANCHES), -1), places < _BRANCHES
            best[texts[kept], places[kept]] = rows[kept]
            texts, pairs = np.nonzero(best[:, other] >= 0)
            firsts, seconds = best[texts, one[pairs]], best[texts, other[pairs]]
            changes = self._changes[firsts] + self._changes[seconds]
            likely = self._filter.holds(sums[texts] + changes) & (changes != 0)
            for text, *both in zip(
                *(each[likely].tolist() for each in (texts, firsts, seconds)), strict=True
            ):
                first, second = map(self._rewrite, sorted(both))
                for half in first.apply(marked[text]):
                    found.append((offset + text, second.apply(f"{_BEGIN}{half}{_END}"), (first, second)))
        return self._keys(found)

    def _fitting(self, keys: Sequence[str]) -> Iterator[tuple[int, list[str], Numbers, Numbers, Numbers]]:
        """For some keys at a time: the first one's place, the marked keys, their letter sums, and each
        key's place beside each row whose needle it holds.
        """
        find, needle_of = self._automaton.find_matches_as_indexes, itemgetter(0)
        for offset in range(0, len(keys), _TEXTS_AT_ONCE):
            some = keys[offset : offset + _TEXTS_AT_ONCE]
            marked = [f"{_BEGIN}{key}{_END}" for key in some]
            held = [{*map(needle_of, find(text, overlapping=True)), *self._anywhere} for text in marked]
            needles = np.fromiter(chain.from_iterable(held), np.int64)
            sizes = self._sizes[needles]
            rows = np.arange(sizes.sum()) + np.repeat(self._firsts[needles] - sizes.cumsum() + sizes, sizes)
            texts = np.repeat(np.repeat(np.arange(len(some)), list(map(len, held))), sizes)
            yield offset, marked, letter_sums(some), texts, rows

    def _keys(self, found: list[_Tried]) -> list[Rewritten]:
        """Those that the filter knows, the best-scoring way to each first."""
        known = set(self._filter.among(list(chain.from_iterable(keys for _, keys, _ in found))))
        kept = [
            Rewritten(place, key, rewrites)
            for place, keys, rewrites in found
            for key in known.intersection(keys)
        ]
        return sorted(kept, key=lambda each: (each.place, -strength(each.rewrites), each.key, each.rewrites))


def strength(rewrites: tuple[Rewrite, ...]) -> float:
    """How often some rewrites in a row give a synonym."""
    product = 1.0
    for rewrite in rewrites:
        product *= rewrite.score
    return product


def rewrites_of(tables: Tables, settings: Settings) -> Rewrites:
    """The rewrites that some settings allow."""
    origins = tuple(each for each in settings.pattern_origins if tables.trained or each != "training")
    chosen = origins, settings.pattern_units
    return tables.db.kept((Rewrites, tables.trained, chosen), lambda: Rewrites(tables, *chosen))
