"""What a query can be asked to do."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from cterm.errors import CtermError

STAGES = (
    "reviewed",
    "code",
    "shortform",
    "exact",
    "edit",
    "reorder",
    "double_edit",
    "slip",
    "subconcept",
    "approximate",
    "document",
    "composite",
    "parts",
)
PAPER_STAGES = ("exact", "edit", "subconcept")
DEFAULT_MIN_CONFIDENCE = 0.5
ICD9CM = "ICD9CM"
ICD10CM = "ICD10CM"
MAX_TERM_LENGTH = 2_000
MAX_NOTE_LENGTH = 5_000_000


def listed(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """Names given as a list or as comma-separated text."""
    parts = names.split(",") if isinstance(names, str) else names or ()
    return tuple(part.strip() for part in parts if part.strip())


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of a query. Those after `rollup` exist for the ablations of an evaluation."""

    stages: tuple[str, ...] = STAGES
    types: tuple[str, ...] = ()
    min_confidence: float | None = None
    top: int = 5
    to: tuple[str, ...] = ()
    from_source: str | None = None
    within: tuple[str, ...] = ()
    rollup: tuple[str, ...] = ()
    # Where exact matching looks: the vocabulary's names, the training mentions or both.
    exact_origins: tuple[str, ...] = ("training", "vocabulary")
    pattern_origins: tuple[str, ...] = ("training", "vocabulary", "starter")
    pattern_units: tuple[str, ...] = ("char", "word")
    # False: no stage sees a training mention, pattern or rule.
    use_training: bool = True
    disambiguation: Literal["learned", "none"] = "learned"

    def __post_init__(self) -> None:
        unknown = [stage for stage in self.stages if stage not in STAGES]
        if unknown or not self.stages:
            fault = f'There is no stage "{unknown[0]}"' if unknown else "No stage was given"
            raise CtermError(f"{fault}. The stages: {', '.join(STAGES)}.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 1:
            raise CtermError(f"The minimum confidence must be from 0 to 1, not {self.min_confidence}.")
        if self.top < 1:
            raise CtermError(f"The number of candidates (top) must be 1 or more, not {self.top}.")

    def without(self, stages: tuple[str, ...]) -> "Settings":
        """The same settings with some stages left out."""
        return replace(self, stages=tuple(each for each in self.stages if each not in stages))

    @property
    def is_paper(self) -> bool:
        """Whether this is Kate's system, which has its own disambiguation and no threshold."""
        return set(self.stages) <= set(PAPER_STAGES)

    @property
    def threshold(self) -> float:
        """The confidence under which the answer is no concept."""
        if self.min_confidence is not None:
            return self.min_confidence
        return 0.0 if self.is_paper else DEFAULT_MIN_CONFIDENCE
