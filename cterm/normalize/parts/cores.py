"""What orders and tests share: finding a term's cores, and the shape of a reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.normalize.parts.word_lists import Words, word_lists
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.spelling import is_spelled, meant_by

# A word that no core has weighs as a rather rare one.
_UNKNOWN_WEIGHT = 6.0


@dataclass(kw_only=True)
class PartsAnswer:
    """A term's answer by its parts."""

    concept_ids: list[str]
    matched_name: str
    confidence: float
    evidence: str
    relation: str = "same"
    unmatched_words: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


class Core(NamedTuple):
    """The name of an ingredient, a brand or an analyte."""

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
        self._db, self._kind, self._lists = db, kind, word_lists(kind)
        self._weights, self._by_start = db.kept((CoreFinder, kind), lambda: _core_words(db, kind))

    def find(self, texts: Sequence[Words], most: int) -> list[Found]:
        """For each text, at most so many cores."""
        meant = self._meant({word for words in texts for word in words})
        mendings = [{word: meant[word] for word in words if word in meant} for words in texts]
        found = [
            Found(tuple(mended.get(word, word) for word in words), mended, [])
            for words, mended in zip(texts, mendings, strict=True)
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
        """Whether some core has a word."""
        return word in self._weights

    def _meant(self, words: set[str]) -> dict[str, str]:
        """The cores' words for those that clip or mistype one, and that few other names have."""
        meant = {
            word: known
            for word in words
            if is_spelled(word)
            and not (self.knows(word) or self._lists.knows(word) or word in ordinary_words())
            and (known := meant_by(word, self._by_start.get(word[:2], [])))
        }
        if meant:
            common = "SELECT DISTINCT stem FROM words WHERE concepts > 2 AND stem IN (SELECT unnest($stems))"
            for word in self._db.query(common, stems=list(meant))["stem"]:
                del meant[word]
        return meant


def _core_words(db: Database, kind: str) -> tuple[dict[str, float], dict[str, list[str]]]:
    """Their weights, and the words under their first two letters."""
    weights = dict(db.query("SELECT word, weight FROM part_words WHERE kind = $kind", kind=kind).rows())
    return weights, {start: list(words) for start, words in groupby(sorted(weights), lambda word: word[:2])}
