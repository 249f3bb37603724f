"""The rows of a term that a decision holds for: those with some details, target and long form."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from cterm.text.words import fold

PARTS = ("details", "target", "long_form")
# In a part of a scope: the rows that have none, or no further details; and every row, whatever it has.
NONE, ANY = "(none)", "(any)"
_MARKS = frozenset([NONE, ANY])


class Scope(NamedTuple):
    """What a row has, or a decision asks of a row. A part that a decision leaves empty is open."""

    details: frozenset[str]
    target: frozenset[str]
    long_form: frozenset[str]

    @classmethod
    def of(cls, details: str | None, target: str | None, long_form: str | None) -> Self:
        """A decision's, from its cells."""
        return cls(_values(details), _values(target and target.replace(",", "|")), _values(long_form))

    @classmethod
    def of_row(cls, details: str | None, target: str | None, long_form: str | None) -> Self:
        """A row's, in which no cell is a mark."""
        return cls(*(part - _MARKS for part in cls.of(details, target, long_form)))

    @property
    def key(self) -> str:
        """The same text for the same scope, and none for one that is all open."""
        return ";".join(f"{name}={'|'.join(sorted(part))}" for name, part in self._asdict().items() if part)

    @property
    def narrowness(self) -> int:
        """Of two decisions that hold for a row, the one that asks more of it wins."""
        return len(self.details - {ANY}) + bool(self.target - {ANY}) + bool(self.long_form - {ANY})

    def covers(self, row: "Scope") -> bool:
        """Whether a row has what it asks for: all its details, one of its targets, and its long form."""
        details = self.details - _MARKS
        has_details = details == row.details if NONE in self.details else details <= row.details
        return has_details and all(
            not part or ANY in part or not part.isdisjoint(own or [NONE])
            for part, own in zip(self[1:], row[1:], strict=True)
        )

    def meets(self, other: "Scope") -> bool:
        """Whether two decisions are about some of the same rows."""
        return any(
            one.covers(Scope(*(part - _MARKS for part in rest)))
            for one, rest in [(self, other), (other, self)]
        )

    def silent_on(self, row: "Scope") -> list[str]:
        """The parts in which a row that it covers says something that the reviewer did not see."""
        return [
            name
            for name, part, own in zip(PARTS, self, row, strict=True)
            if own and own != part - _MARKS and ANY not in part
        ]


def described(cells: Iterable[str | None]) -> str:
    """A decision's cells of PARTS in words; empty if it is not narrowed."""
    named = zip(PARTS, cells, strict=True)
    return ", ".join(f"{name.replace('_', ' ')} {cell}" for name, cell in named if cell and cell != ANY)


def _values(cell: str | None) -> frozenset[str]:
    return frozenset(filter(None, map(fold, cell.split("|")))) if cell else frozenset()
