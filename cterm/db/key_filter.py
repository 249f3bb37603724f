"""A Bloom filter: it says in memory which of many guessed keys cannot be in the file, so that few are looked
up.
"""

import hashlib
import zlib
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

# With four bits set in one word of 64, about one guess in 400 passes wrongly.
_NUMBERS_A_WORD, _FEWEST_WORDS = 3, 32_768
_LETTERS = np.frombuffer(hashlib.shake_128(b"letters").digest(8 * 256), "<i8") >> 20
_SHIFTS = np.array([[8], [14], [20], [26]], np.uint64)


def digests(texts: Iterable[str]) -> Numbers:
    """The number by which the filter knows each text."""
    return np.fromiter(map(zlib.crc32, map(str.encode, texts)), np.int64)


def letter_sums(texts: Sequence[str]) -> Numbers:
    """For each text, a number that depends on which letters it has but not on their order.

    Wherever in a text a rewrite is applied, it changes this by the same amount.
    """
    encoded = list(map(str.encode, texts))
    totals = np.concatenate([[0], _LETTERS[np.frombuffer(b"".join(encoded), np.uint8)].cumsum()])
    sums: Numbers = np.diff(totals[np.cumsum([0, *map(len, encoded)])])
    return sums


class KeyFilter:
    """A set of numbers that may also seem to hold a few others."""

    def __init__(self, bits: bytes | bytearray) -> None:
        self.bits = bits
        self._words = np.frombuffer(bits, "<u8")

    @classmethod
    def empty(cls, numbers: int) -> Self:
        """One with room for so many numbers."""
        return cls(bytearray(8 * max(numbers // _NUMBERS_A_WORD, _FEWEST_WORDS)))

    def add(self, numbers: Numbers) -> None:
        """Put some numbers in."""
        np.bitwise_or.at(self._words, *self._places(numbers))

    def holds(self, numbers: Numbers) -> NDArray[np.bool_]:
        """For each number, whether it may be in."""
        words, masks = self._places(numbers)
        held: NDArray[np.bool_] = self._words[words] & masks == masks
        return held

    def among(self, texts: Sequence[str]) -> list[str]:
        """Those of some texts whose digests may be in."""
        return [texts[place] for place in np.flatnonzero(self.holds(digests(texts))).tolist()]

    def _places(self, numbers: Numbers) -> tuple[Numbers, NDArray[np.uint64]]:
        mixed = numbers.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        words = (mixed >> np.uint64(32)) * np.uint64(len(self._words)) >> np.uint64(32)
        return words.view(np.int64), np.bitwise_or.reduce(np.uint64(1) << (mixed >> _SHIFTS & np.uint64(63)))
