"""A diagnosis as the coder reads it: its words, and all that each of them may stand for in the index."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import mul
from typing import NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import NOT

# A word that is covered this far is accounted for, and a stem that is this like one of the term's is said.
COVERED, SAID = 0.55, 0.7
# A word is clipped from, or mistyped for, one other at most.
GUESSES = frozenset(["clipped", "contracted", "typo"])


@dataclass(slots=True, eq=False)
class Meaning:
    """Some stems that some of a term's words stand for."""

    places: tuple[int, ...]
    shares: dict[str, float]  # of each stem in their weight
    kind: str
    similarity: float
    reason: str = ""


class Cover(NamedTuple):
    """How far some stems account for each word of a term."""

    values: list[float]
    by: list[Meaning | None]
    share: float  # of the term's weight
    said: dict[str, float]  # how far the term has each of the stems


@dataclass(slots=True, eq=False)
class Diagnosis:
    """One term, or one item of a list."""

    text: str
    answer: Answer  # its concept, which proposes that concept's codes
    written: list[str] = field(default_factory=list)
    stems: list[str] = field(default_factory=list)  # one that is denied comes after NOT
    weights: list[float] = field(default_factory=list)
    first_item: int = 0  # how many words stand before the first comma or link
    is_other: bool = False  # it says "other" or NEC
    broadenings: list[float] = field(default_factory=list)  # how often a name without each word is an ancestor's
    procedures: set[int] = field(default_factory=set)  # the places of the words that name one
    meanings: dict[str, list[Meaning]] = field(default_factory=dict)  # by each of their stems
    _covers: dict[frozenset[str], Cover] = field(default_factory=dict)

    def add(self, meaning: Meaning) -> None:
        """Add a meaning, unless the same words have it already, and more surely."""
        for other in self.meanings.get(next(iter(meaning.shares)), ()):
            is_same = other.places == meaning.places and other.shares.keys() == meaning.shares.keys()
            if is_same and other.similarity >= meaning.similarity:
                return
        self._covers.clear()
        for stem in meaning.shares:
            self.meanings.setdefault(stem, []).append(meaning)

    def likeliest(self, stems: Iterable[str]) -> Meaning | None:
        """The surest meaning that has one of some stems."""
        found = [meaning for stem in stems for meaning in self.meanings.get(stem, ())]
        return max(found, key=lambda each: (each.similarity, -len(each.shares)), default=None)

    def cover(self, stems: frozenset[str]) -> Cover:
        """What a wording's stems account for."""
        shared = stems.intersection(self.meanings)
        if shared not in self._covers:
            self._covers[shared] = self._cover(sorted(shared))
        return self._covers[shared]

    def _cover(self, stems: list[str]) -> Cover:
        found: dict[Meaning, float] = {}
        for stem in stems:
            for meaning in self.meanings[stem]:
                found[meaning] = found.get(meaning, 0) + meaning.shares[stem] * meaning.similarity
        values = [0.0] * len(self.stems)
        by: list[Meaning | None] = [None] * len(values)
        for meaning, value in found.items():
            for place in meaning.places:
                if value > values[place]:
                    values[place], by[place] = value, meaning
        said: dict[str, float] = {}
        for meaning, value in found.items():
            if meaning.kind not in GUESSES or meaning in by:
                for stem in meaning.shares:
                    said[stem] = max(value, said.get(stem, 0))
        return Cover(values, by, self.share(values), said)

    def share(self, values: Iterable[float]) -> float:
        """The share of the term's weight, where each word counts so far."""
        return float(sum(map(mul, values, self.weights)) / sum(self.weights))

    def left_over(self, cover: Cover) -> list[int]:
        """The places of the words that say something, and are not accounted for."""
        minor = word_lists().dispensable
        return [
            place
            for place, (stem, value) in enumerate(zip(self.stems, cover.values, strict=True))
            if value < COVERED and stem not in minor and not stem.startswith(NOT)
        ]

    def says(self, stems: Stems) -> bool:
        """Whether the term itself has one of some stems, or what surely stands for one."""
        meaning = self.likeliest(stems)
        return meaning is not None and meaning.similarity >= SAID
