"""A code that a cell is given, with what it rests on."""

from dataclasses import dataclass, field
from typing import Self

from cterm.normalize.coding.coder import Ranked


@dataclass(slots=True, eq=False)
class Assignment:
    """One code of a cell."""

    code: str
    ranked: Ranked  # how the words were coded, before any rule
    rivals: list[Ranked] = field(default_factory=list)
    context: str = ""
    reasons: list[str] = field(default_factory=list)  # the rules that then applied
    left_over: list[str] = field(default_factory=list)
    confidence: float = 0.0

    @classmethod
    def of(cls, ranked: list[Ranked]) -> Self:
        """The first of some codes."""
        best = ranked[0]
        left_over = [best.diagnosis.written[place] for place in best.way.left_over]
        return cls(best.code, best, ranked[1:], left_over=left_over, confidence=best.confidence)

    @property
    def is_whole(self) -> bool:
        """Whether it is sure, and leaves no word over."""
        return self.confidence >= 0.5 and not self.left_over

    def becomes(self, code: str, reason: str) -> "Assignment":
        """Another code that a rule gives for the same words."""
        reasons = [*self.reasons, reason]
        return Assignment(code, self.ranked, [], self.context, reasons, self.left_over, self.confidence)
