"""The code book as a query sees it: the rows of the index and the tabular list that it looks up by key."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cterm.db.lookup import Lookup, Row
from cterm.db.session import Database
from cterm.normalize.coding.word_lists import Stems
from cterm.normalize.coding.wordings import Wording, read_wording
from cterm.records import SEPARATOR

FIELD = "\x1e"
# An entry's id is its category's number, then this many bits for its place there.
PLACE_BITS = 13
# A posting is an entry's id, then a byte: two bits for which of its required words the stem is, and six for
# that word's share of them. So the forms of one word have equal postings.
WHOLE_SHARE = 63
# The weight of a stem that the index lacks, and one that only the stems of a single category exceed.
UNKNOWN_WEIGHT, ONE_CATEGORY = 4.5, 6.1
_MANIFESTATION = re.compile(r" in (?:\w+ ){0,5}classified elsewhere")
_ASKING = {"code_first": "Code first", "use_additional": "Use additional code"}


def _packed(required: tuple[Stems, ...]) -> str:
    return " ".join(map("|".join, required))


def _unpacked(required: str) -> tuple[Stems, ...]:
    return tuple([tuple(each.split("|")) for each in required.split()])


@dataclass(slots=True, eq=False)
class Entry:
    """A wording that leads to a code."""

    code: str
    source: str  # title, includes, excludes, diseases, see, neoplasms, drugs, causes, or concept
    path: str  # as a coder would follow it
    wording: Wording
    is_combination: bool = False  # it stands under "with" or "in"
    manifestation: str = ""
    required: frozenset[str] = field(init=False)
    stems: frozenset[str] = field(init=False)

    def __post_init__(self) -> None:
        self.required = frozenset().union(*self.wording.required)
        self.stems = self.required | self.wording.optional

    def packed(self) -> str:
        """As a row of `entry_rows` has it."""
        required, optional, is_other, is_open = self.wording
        flags = "o" * is_other + "u" * is_open + "w" * self.is_combination
        words = _packed(required), " ".join(sorted(optional))
        return FIELD.join([self.source, flags, self.manifestation, *words])


class Reference(NamedTuple):
    """A `see` or `see also` of the index: what the words of an entry stand for."""

    kind: str
    path: str
    required: tuple[Stems, ...]
    target: Stems

    def packed(self) -> str:
        """As a row of `entry_words` has it."""
        return FIELD.join([self.kind, self.path, _packed(self.required), " ".join(self.target)])

    @classmethod
    def of(cls, packed: str) -> Self:
        """The reverse."""
        kind, path, required, target = packed.split(FIELD)
        return cls(kind, path, _unpacked(required), tuple(target.split()))


class Listing(NamedTuple):
    """A row of `entry_words`."""

    postings: NDArray[np.int64]
    references: list[Reference]  # those in which it is the rarest word
    swaps: list[str]
    contrasts: list[str]


class Title(NamedTuple):
    """A row of `classification`."""

    title: str
    concept_id: str


class Note(NamedTuple):
    """An instruction of the tabular list that names other codes."""

    kind: str  # excludes1, code_first, use_additional or code_also
    ranges: list[tuple[str, str]]

    def names(self, code: str) -> bool:
        """Whether a code lies in one of its ranges."""
        return any(first <= code and code[: len(last)] <= last for first, last in self.ranges)


@dataclass(slots=True, eq=False)
class Node:
    """A code of the tabular list, without its seventh character."""

    code: str
    title: str
    is_default: bool  # it includes a term with NOS
    extensions: list[tuple[str, str]]  # its seventh characters, each with its words
    packed_notes: str
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    _notes: list[Note] | None = None
    _stems: frozenset[str] | None = None

    @property
    def wording(self) -> Wording:
        """Its title's words."""
        return read_wording(self.title)

    @property
    def stems(self) -> frozenset[str]:
        """All of them."""
        if self._stems is None:
            self._stems = self.wording.stems
        return self._stems

    @property
    def is_manifestation(self) -> bool:
        """Whether it only stands beside the code of the disease that causes it."""
        return bool(_MANIFESTATION.search(self.title))

    @property
    def notes(self) -> list[Note]:
        """Its own notes, and those that it inherits."""
        if self._notes is None:
            self._notes = self._own_notes() + (self.parent.notes if self.parent else [])
        return self._notes

    def _own_notes(self) -> list[Note]:
        return [
            Note(kind, [(each.partition("-")[0], each.rpartition("-")[2]) for each in ranges])
            for kind, *ranges in map(str.split, filter(None, self.packed_notes.split(";")))
        ]


class CodeBook:
    """One database's ICD-10-CM. Threads may share it."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.listings = Lookup(
            db, "entry_words", "stem", "postings, cross_references, swaps, contrasts", _listing
        )
        self.entries = Lookup(db, "entry_rows", "entry_id", "code, path, facts", _entry, cached=100_000)
        self.categories = Lookup(db, "category_rows", "category", "codes", _category)
        self.titles = Lookup(db, "classification", "code", "title, concept_id", _title)

    @cached_property
    def weights(self) -> dict[str, float]:
        """How rare each stem is, in their order."""
        return dict(self.db.read("SELECT stem, weight FROM entry_words ORDER BY stem"))

    @cached_property
    def by_initial(self) -> dict[str, list[str]]:
        """The stems under their first letters."""
        found = defaultdict(list)
        for stem in self.weights:
            found[stem[0]].append(stem)
        return dict(found)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """The number of each category."""
        listed = self.db.read("SELECT category FROM category_rows ORDER BY category")
        return {category: number for number, (category,) in enumerate(listed)}

    def weight(self, stems: Stems) -> float:
        """That of the commonest of some alternatives."""
        return min([self.weights.get(each, UNKNOWN_WEIGHT) for each in stems])

    def node(self, code: str) -> Node | None:
        """A code, with or without its seventh character, or the nearest above it that the list has."""
        nodes = self.categories([code[:3]])[code[:3]]
        return next((nodes[code[:size]] for size in (7, 6, 5, 3) if code[:size] in nodes), None)

    def names(self, code: str, kind: str, other: str) -> bool:
        """Whether a code has a note of some kind that names another."""
        node = self.node(code)
        return node is not None and any(note.kind == kind and note.names(other) for note in node.notes)

    def asks_for(self, code: str, other: str) -> str:
        """The words of a note by which a code asks for another beside it, if there is one.

        A note that names the kinds in a category, such as its stages, also holds where no kind is given.
        """
        meant = [other, f"{other[:3]}.1"] if other[3:] == ".9" else [other]
        found = (words for kind, words in _ASKING.items() for each in meant if self.names(code, kind, each))
        return next(found, "")

    def excludes(self, one: str, other: str) -> bool:
        """Whether an Excludes1 note forbids two codes together."""
        return self.names(one, "excludes1", other) or self.names(other, "excludes1", one)


def book_of(db: Database) -> CodeBook:
    """The code book of a database, which all its queries share."""
    return db.kept(CodeBook, lambda: CodeBook(db.root))


def _listing(_: str, rows: list[Row]) -> Listing:
    _stem, postings, references, swaps, contrasts = rows[0] if rows else ("", b"", "", "", "")
    return Listing(
        np.frombuffer(postings, "<u4").astype(np.int64).cumsum(),
        [Reference.of(each) for each in references.split(SEPARATOR) if each],
        swaps.split(),
        contrasts.split(),
    )


def _entry(_: int, rows: list[Row]) -> Entry:
    _id, code, path, facts = rows[0]
    source, flags, manifestation, required, optional = facts.split(FIELD)
    wording = Wording(_unpacked(required), frozenset(optional.split()), "o" in flags, "u" in flags)
    return Entry(code, source, path, wording, "w" in flags, manifestation)


def _category(_: str, rows: list[Row]) -> dict[str, Node]:
    nodes: dict[str, Node] = {}
    lists: list[list[tuple[str, str]]] = []
    for line in rows[0][1].split(SEPARATOR) if rows else ():
        if line.startswith(FIELD):  # a list of seventh characters, which later codes give by its number
            lists.append([(each[0], each[1:]) for each in line.split(FIELD)[1:]])
            continue
        code, title, is_default, number, notes = line.split(FIELD)
        parent = next((nodes[code[:size]] for size in (6, 5, 3) if code[:size] in nodes), None)
        nodes[code] = Node(
            code, title, is_default == "1", lists[int(number)] if number else [], notes, parent
        )
        if parent:
            parent.children.append(nodes[code])
    return nodes


def _title(_: str, rows: list[Row]) -> Title | None:
    return Title(*rows[0][1:]) if rows else None
