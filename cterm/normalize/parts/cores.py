"""What the three kinds of term share: finding a term's cores, and the shape of a reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.normalize.parts.lexicon import Words, lexicon
from cterm.shortforms.ordinary import ordinary_words

# A word that no core has weighs as a rather rare one.
_UNKNOWN_WEIGHT = 6.0


@dataclass(kw_only=True)
class Reading:
    """A term's answer by its parts."""

    concept_ids: list[str]
    matched_name: str
    confidence: float
    evidence: str
    relation: str = "same"
    unmatched_words: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


class Core(NamedTuple):
    """The name of an ingredient, a brand, an analyte or a diagnosis."""

    target: str
    label: str


class Found(NamedTuple):
    """A text's words after mending, what was mended, and the nearest cores."""

    words: Words
    mended: dict[str, str]
    cores: list[Core]

    def mendings(self) -> str:
        """The mended words, as sentences of evidence."""
        return "".join(f' "{old}" is read as "{new}".' for old, new in self.mended.items())


class CoreFinder:
    """Looks up the cores of one kind, for all the texts of a batch at once."""

    def __init__(self, db: Database, kind: str) -> None:
        self._db, self._kind, self._lexicon = db, kind, lexicon(kind)
        self._weights: dict[str, float] = {}

    def find(self, texts: Sequence[Words], most: int) -> list[Found]:
        """For each text, at most so many cores."""
        asked = [
            (word, not self._lexicon.knows(word) and word not in ordinary_words())
            for word in sorted({word for words in texts for word in words})
        ]
        self._db.put(
            "asked_words", pl.DataFrame(asked, {"word": pl.String, "may_mend": pl.Boolean}, orient="row")
        )
        meant = {}
        for word, known, weight in self._db.run("parts/mend", kind=self._kind).rows():
            meant[word], self._weights[known] = known, weight
        found = [
            Found(
                tuple(meant.get(w, w) for w in words),
                {w: meant[w] for w in words if meant.get(w, w) != w},
                [],
            )
            for words in texts
        ]
        rows = [(number, word) for number, each in enumerate(found) for word in set(each.words)]
        self._db.put(
            "reading_parts", pl.DataFrame(rows, {"reading": pl.Int64, "word": pl.String}, orient="row")
        )
        for number, target, label in self._db.run("parts/nearest", kind=self._kind, most=most).rows():
            found[number].cores.append(Core(target, label))
        return found

    def weight(self, words: frozenset[str]) -> float:
        """How much some words say."""
        return round(sum(self._weights.get(word, _UNKNOWN_WEIGHT) for word in words), 2)

    def knows(self, word: str) -> bool:
        """Whether some core has a word of the texts."""
        return word in self._weights
