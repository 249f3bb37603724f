"""The records that pass from one step of a query to the next."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from cterm.normalize.rewrites import Rewrite
from cterm.normalize.tables import Concept, Link, Name, Tables, Word
from cterm.shortforms.mentions import WrittenOut
from cterm.text.words import loosen


class Question(NamedTuple):
    """A term as it is asked."""

    term: str | None
    context: str | None = None
    start: int | None = None
    end: int | None = None
    types: str | None = None  # comma-separated types or groups
    details: str | None = None
    names: tuple[int, ...] = ()  # the checksums of names that its words were seen to be near


class Surroundings(NamedTuple):
    """The little of a mention's document that choosing needs."""

    heading: str | None
    nearby: list[str]  # the stems of the few words around it
    named: list[str]  # the vocabulary's keys in its passage
    beside: str | None  # the one of those that stands in brackets beside it


@dataclass
class Hidden:
    """What a labelled mention may not see while it serves as an example: its own document's labels."""

    names: Counter[tuple[str, str]] = field(default_factory=Counter)  # mentions, by key and label
    labels: Counter[str] = field(default_factory=Counter)
    stems: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Mention:
    """A term with what is known of it before any name is looked at."""

    text: str
    written_out: WrittenOut | None = None
    around: Surroundings | None = None
    types: frozenset[str] | None = None  # those that its concept may have
    hidden: Hidden | None = None
    names: tuple[int, ...] = ()  # if it has some, no others are searched for


@dataclass(slots=True)
class Wording:
    """A term's distinct words in order, and the stems that could stand for each."""

    words: list[Word]
    written: list[str]
    stems: list[str]  # with repeats
    places: dict[str, int]
    starts: dict[str, int]  # the places by the stems' first four letters
    head: int | None  # the word that the rest describes
    weights: list[float]
    weight: float  # their sum
    links: dict[str, list[tuple[int, Link]]]  # for a name's stem, the words that it could stand for
    paraphrases: list[tuple[tuple[int, ...], list[str], Link]]  # one word for two stems, or two for one


@dataclass(slots=True)
class Candidate:
    """A name that some stage proposed for a term."""

    name: Name
    concept: Concept | None  # the label's first; None for the label "no concept"
    stages: list[str]  # the first is the one that it is known by
    mentions: int
    is_loose: bool  # it was found without the term's articles and signs
    rewrites: tuple[Rewrite, ...] = ()
    parts: tuple[str, ...] = ()  # the subconcepts that it shares with the term


@dataclass(slots=True, eq=False)
class Term:
    """One way to read a mention: as it is written, or with its short forms written out."""

    mention: Mention
    text: str
    key: str
    tidy: str  # the key without NOS and the like
    is_written_out: bool = False
    candidates: dict[tuple[str, str], Candidate] = field(default_factory=dict)  # by key and label
    wording: Wording | None = None
    is_mended: bool = False
    _loose: str | None = None

    @property
    def loose(self) -> str:
        """The tidy key without articles, possessives and hyphens."""
        if self._loose is None:
            self._loose = loosen(self.tidy)
        return self._loose

    def mend(self) -> Self:
        """Take the term for a slip from its first candidate's key: its words are from now on that key's."""
        self.is_mended, self._loose = True, loosen(min(self.candidates)[0])
        return self


class Proposal(NamedTuple):
    """A stage's guess for a term: one key, or every key that has a checksum."""

    term: Term
    checksum: int
    key: str | None = None
    rewrites: tuple[Rewrite, ...] = ()
    parts: tuple[str, ...] = ()


def likely(guesses: list[Proposal], tables: Tables) -> list[Proposal]:
    """Those guesses whose checksums the filter knows."""
    known = tables.filter.holds(np.array([each.checksum for each in guesses], np.int64))
    return list(compress(guesses, known.tolist()))
