"""Characters and words as the symbols of a pattern, and the common start and end of two texts.

For word patterns each word is wrapped in two control characters, which no key holds. A run of whole
words is then a plain substring, and one set of string jobs serves both units.
"""

from dataclasses import dataclass
from typing import Literal

import polars as pl

BEGIN, END = "\x02", "\x03"
_OPEN, _CLOSE = "\x04", "\x05"


@dataclass(frozen=True)
class Unit:
    """What a pattern counts as one symbol."""

    name: Literal["char", "word"]

    def encode(self, key: pl.Expr) -> pl.Expr:
        """A key as the text that the jobs work on."""
        if self.name == "char":
            return key
        return _OPEN + key.str.replace_all(" ", _CLOSE + _OPEN, literal=True) + _CLOSE

    def decode(self, text: pl.Expr) -> pl.Expr:
        """A piece of encoded text as people write it."""
        plain = text.str.replace_all(_CLOSE + _OPEN, " ", literal=True)
        return plain.str.strip_chars(BEGIN + END + _OPEN + _CLOSE)

    def first(self, text: pl.Expr) -> pl.Expr:
        """The first symbol."""
        return text.str.head(1) if self.name == "char" else text.str.splitn(_CLOSE, 2).struct[0]

    def common_start(self, rows: pl.LazyFrame, one: pl.Expr, other: pl.Expr, alias: str) -> pl.LazyFrame:
        """Add a column with the longest run of whole symbols that starts both texts."""
        rows = _common(rows, one, other, alias, at_start=True)
        if self.name == "char":
            return rows
        return rows.with_columns(pl.col(alias).str.replace(f"{_OPEN}[^{_CLOSE}]*$", ""))

    def common_end(self, rows: pl.LazyFrame, one: pl.Expr, other: pl.Expr, alias: str) -> pl.LazyFrame:
        """Add a column with the longest run of whole symbols that ends both texts."""
        rows = _common(rows, one, other, alias, at_start=False)
        if self.name == "char":
            return rows
        return rows.with_columns(pl.col(alias).str.replace(f"^[^{BEGIN}{_OPEN}{_CLOSE}]*{_CLOSE}", ""))


UNITS = (Unit("char"), Unit("word"))


def cut(text: pl.Expr, start: pl.Expr | int, length: pl.Expr | None = None) -> pl.Expr:
    """A slice by bytes, which unlike one by characters takes constant time."""
    return text.cast(pl.Binary).bin.slice(start, length).cast(pl.String)


def size(column: str) -> pl.Expr:
    """The length of a column's texts in bytes."""
    return pl.col(column).str.len_bytes().cast(pl.Int64)


def _common(rows: pl.LazyFrame, one: pl.Expr, other: pl.Expr, alias: str, *, at_start: bool) -> pl.LazyFrame:
    """Binary search, in all rows at once, for the number of bytes that two texts share at one end."""
    a, b, low, high = pl.col("_a"), pl.col("_b"), pl.col("_low"), pl.col("_high")

    def edge(text: pl.Expr, length: pl.Expr) -> pl.Expr:
        return text.bin.head(length) if at_start else text.bin.tail(length)

    frame = (
        rows.with_columns(_a=one.fill_null("").cast(pl.Binary), _b=other.fill_null("").cast(pl.Binary))
        .with_columns(_high=pl.min_horizontal(a.bin.size(), b.bin.size()).cast(pl.Int64))
        .with_columns(_low=high * 0)
        .collect()
    )
    rows = frame.lazy()
    for power in reversed(range(int(frame.select(high.max().fill_null(0)).item()).bit_length())):
        tried = pl.min_horizontal(low + 2**power, high)
        rows = rows.with_columns(_low=pl.when(edge(a, tried) == edge(b, tried)).then(tried).otherwise(low))
    for _ in range(3):  # step back out of a character of several bytes
        byte = a.bin.get(low if at_start else a.bin.size().cast(pl.Int64) - low, null_on_oob=True)
        rows = rows.with_columns(_low=low - ((byte & 0xC0) == 0x80).fill_null(False).cast(pl.Int64))
    return rows.with_columns(edge(a, low).cast(pl.String).alias(alias)).drop("_a", "_b", "_low", "_high")
