"""What ranking gives, and explaining takes."""

from dataclasses import dataclass

from cterm.normalize.compare import Comparison
from cterm.normalize.features import Features
from cterm.normalize.terms import Candidate, Term


@dataclass(slots=True)
class Choice:
    """A label with its best name, and how likely it is."""

    term: Term
    candidate: Candidate
    comparison: Comparison | None
    odds: float
    features: Features
    share: float = 0.0
    confidence: float = 0.0
    relation: str | None = None
    chosen_by: str = "chooser"
    doubt: str | None = None
    is_in_document: bool = False
    is_wrong: bool = False
    twins: tuple[str, ...] = ()  # the rivals that mean the same, whose shares it has taken
