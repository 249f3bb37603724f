"""A code that a cell is given, with what it rests on."""

from dataclasses import dataclass, field, replace
from typing import Self

from cterm.normalize.coding.ranking import Ranked
from cterm.settings import DEFAULT_MIN_CONFIDENCE


@dataclass(frozen=True, slots=True, eq=False)
class Assignment:
    """One code of a cell."""

    code: str
    ranked: Ranked  # how the words were coded, before any rule
    confidence: float
    left_over: list[str]
    rivals: list[Ranked] = field(default_factory=list)
    context: str = ""
    reasons: tuple[str, ...] = ()  # the rules that then applied

    @classmethod
    def of(cls, best: Ranked, *rivals: Ranked) -> Self:
        """The first of some codes."""
        left_over = [best.diagnosis.written[place] for place in best.left_over]
        return cls(best.code, best, best.confidence, left_over, list(rivals))

    @property
    def is_sure(self) -> bool:
        """Whether it would pass the default threshold."""
        return self.confidence >= DEFAULT_MIN_CONFIDENCE

    @property
    def is_whole(self) -> bool:
        """Whether it is sure, and leaves no word over."""
        return self.is_sure and not self.left_over

    @property
    def is_as_ranked(self) -> bool:
        """Whether no rule has changed its code."""
        return self.code == self.ranked.code

    def becomes(self, code: str, reason: str) -> Self:
        """Another code that a rule gives for the same words."""
        return replace(self, code=code, rivals=[], reasons=(*self.reasons, reason))

    def held_back(self, confidence: float, reason: str) -> Self:
        """The same code, with at most some confidence."""
        return replace(self, confidence=min(self.confidence, confidence), reasons=(*self.reasons, reason))

    def without(self, words: list[str]) -> Self:
        """The same, where another code accounts for some words."""
        return replace(self, left_over=[word for word in self.left_over if word not in words])


def first_of(ranked: list[Ranked]) -> Assignment | None:
    """The best of a text's codes, if it has any."""
    return Assignment.of(*ranked) if ranked else None
