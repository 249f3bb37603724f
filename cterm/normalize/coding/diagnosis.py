"""A diagnosis as the coder reads it: its words, and all that each of them may stand for in the index."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import mul
from typing import NamedTuple

from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import UNKNOWN_WEIGHT, CodeBook
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import NOT, spelled_out
from cterm.normalize.tables import Concept
from cterm.text.markers import QUALIFIERS, SIDES
from cterm.text.words import fold, split_words

# A word that is covered this far is accounted for, and a stem that is this like one of the term's is said.
COVERED, SAID = 0.55, 0.7
# A word is clipped from, or mistyped for, one other at most.
GUESSES = frozenset(["clipped", "contracted", "typo"])
_MINOR_WEIGHT, _SHORT_FORM_WEIGHT = 0.8, 9.0
# A word such as "acquired" counts as covered so far, even if a wording lacks it.
_DISPENSED = 0.6
_SLIGHT = ("height", "aspect", "number")
_WEEKS = {str(each): each for each in range(8, 43)}

Places = tuple[int, ...]


@dataclass(slots=True, eq=False)
class Meaning:
    """Some stems that some of a term's words stand for."""

    places: Places
    shares: dict[str, float]  # of each stem in their weight
    kind: str
    similarity: float
    reason: str = ""

    @property
    def is_slip(self) -> bool:
        """Whether it mends a common slip of typing."""
        return self.kind == "typo" and self.similarity > 0.9


class Cover(NamedTuple):
    """How far some stems account for each word of a term."""

    values: list[float]
    by: list[Meaning | None]
    share: float  # of the term's weight
    said: dict[str, float]  # how far the term has each of the stems
    left_over: list[int]  # the words that say something, and are not accounted for


@dataclass(slots=True, eq=False)
class Diagnosis:
    """One term, or one item of a list."""

    text: str
    answer: Answer  # its concept, which proposes that concept's codes
    book: CodeBook
    written: list[str]
    stems: list[str]  # one that is denied comes after NOT
    first_item: int  # how many words stand before the first comma or link
    is_other: bool  # it says "other" or NEC
    numbered: dict[str, set[str]]
    weights: list[float] = field(init=False)
    shares: list[float] = field(init=False)  # of each word in their weight
    sites: set[int] = field(default_factory=set)  # the places of the words that name a body part
    procedures: set[int] = field(default_factory=set)  # and of those that name a procedure
    meanings: dict[str, list[Meaning]] = field(default_factory=dict)  # by each of their stems
    said: set[str] = field(default_factory=set)  # the stems of its sure meanings
    _covers: dict[frozenset[str], Cover] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.weights = list(map(self._weight, self.stems))
        self.shares = [each / sum(self.weights) for each in self.weights]

    @property
    def concept(self) -> Concept | None:
        """The one concept that it surely is, or is a kind of."""
        answer = self.answer
        is_one = answer.is_sure and answer.relation in ("same", "broader") and not answer.concept_ids[1:]
        return answer.concept if is_one else None

    @property
    def is_eponym(self) -> bool:
        """Whether it ends in a possessive, which names a disease alone: "Crohn's"."""
        return fold(self.text).endswith("'s")

    @property
    def weeks(self) -> int | None:
        """Any number of weeks that a pregnancy could have."""
        return next(
            (_WEEKS[one] for one, other in pairwise(self.stems) if other == "week" and one in _WEEKS), None
        )

    @property
    def matched(self) -> Places:
        """The words that name its concept. If a short form is left over, so are those of the long forms."""
        left = set(self.answer.unmatched_words)
        if not left.issubset(self.written):
            left |= set(self.written).difference(split_words(spelled_out(self.text)))
        return tuple(place for place, word in enumerate(self.written) if word not in left)

    def only_qualify(self, places: Iterable[int]) -> bool:
        """Whether some of its words only tell a severity, size, side, gestation or other attribute."""
        sided = {at for side in SIDES for each in self.meanings.get(side, ()) for at in each.places}
        attribute = word_lists().attribute
        return all(
            self.stems[at] in QUALIFIERS
            or attribute(self.stems[at]) in _SLIGHT
            or at in sided
            or (sided and at in self.sites)
            or (self.weeks and self.stems[at] == "week")
            for at in places
        )

    def lighten(self, places: Places) -> None:
        """The words of one short form together weigh no more than two rare words."""
        factor = min(_SHORT_FORM_WEIGHT / sum([self.weights[place] for place in places]), 1)
        self.weights = [each * factor if place in places else each for place, each in enumerate(self.weights)]
        self.shares = [each / sum(self.weights) for each in self.weights]

    def words_at(self, places: Places) -> str:
        """Some of its words, as they are written."""
        return " ".join([self.written[place] for place in places])

    def differences(self, places: Places, stems: Sequence[str]) -> tuple[Places, list[str]]:
        """What some of its words, and some stems, each have alone."""
        own = [self.stems[place] for place in places]
        return tuple(at for at in places if self.stems[at] not in stems), [
            each for each in stems if each not in own
        ]

    def add(self, places: Places, stems: Sequence[str], kind: str, similarity: float, reason: str) -> None:
        """Let some words stand for some stems, unless they do so already, or its other words forbid it."""
        sign, attributes = NOT * (self.stems[places[0]][0] == NOT), word_lists().attributes
        weights = {sign + each: self._weight(each) for each in stems}
        changed = [attributes[each] for each in stems if each in attributes and each not in self.stems]
        if not stems or (
            changed and not sign and any(attributes.get(each) in changed for each in self.stems)
        ):
            return
        for other in self.meanings.get(sign + stems[0], ()):
            if (
                other.places == places
                and other.shares.keys() == weights.keys()
                and other.similarity >= similarity
            ):
                return
        total = sum(weights.values())
        meaning = Meaning(
            places, {each: own / total for each, own in weights.items()}, kind, similarity, reason
        )
        for each in weights:
            self.meanings.setdefault(each, []).append(meaning)
        self.said.update(weights if similarity >= SAID else ())
        self._covers.clear()

    def _weight(self, stem: str) -> float:
        bare = stem.removeprefix(NOT)
        weight = _MINOR_WEIGHT if bare in word_lists().minor else self.book.weights.get(bare, UNKNOWN_WEIGHT)
        return weight / 3 if bare != stem or bare in SIDES else weight / 2 if bare in QUALIFIERS else weight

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
        minor = word_lists().dispensable
        left_over = [
            place
            for place, stem in enumerate(self.stems)
            if values[place] < COVERED and stem not in minor and stem[0] != NOT
        ]
        counted = [
            max(value, _DISPENSED) if stem in minor else value
            for stem, value in zip(self.stems, values, strict=True)
        ]
        return Cover(values, by, self.share(counted), said, left_over)

    def share(self, values: Iterable[float]) -> float:
        """The share of the term's weight, where each word counts so far."""
        return float(sum(map(mul, values, self.shares)))

    def says(self, stems: Stems) -> bool:
        """Whether the term itself has one of some stems, or what surely stands for one."""
        return not self.said.isdisjoint(stems)
