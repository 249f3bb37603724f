"""The words that may never be overlooked. Names seldom hold them, so a vocabulary cannot teach them."""

from functools import lru_cache
from typing import Literal

# A marker tells one concept from its siblings. A word that negates does so to what follows it, and one that
# changes, to the whole term.
Role = Literal["marker", "negates", "changes"]

SIDES = ("left", "right", "bilateral")
_ROLES: dict[Role, str] = {
    "marker": """left right bilateral unilateral upper lower anterior posterior positive alpha beta gamma
        delta epsilon kappa lambda mg mcg ml meq mmol""",
    "negates": """no not non without never nil neither nor except excluding anti pseudo pre absence lack
        against""",
    "changes": """? deny denied denying negative neg absent free rule ruled exclude excluded unlikely
        suspected suspect suspicion possible possibly query questionable risk family fh fhx mother father
        sister brother parent sibling son daughter aunt uncle grandmother grandfather wife husband partner
        allergy allergic intolerance intolerant hypersensitivity overdose screening screen vaccine
        vaccination immunization prophylaxis prevention exposure fear refused declined cancelled stopped
        discontinued normal like former ex percent percentage""",
}
_ROLE_OF = {stem: role for role, stems in _ROLES.items() for stem in stems.split()}
# Severity, size, side and course: usual modifiers in notes, if not in names.
_QUALIFIERS = """mild moderate severe slight marked significant acute subacute chronic recurrent
    persistent intermittent occasional frequent worsening improving stable controlled uncontrolled
    untreated ongoing longstanding known new recent sided left right bilateral small large minimal
    massive poorly constant sudden progressive"""
QUALIFIERS = frozenset(_QUALIFIERS.split())


@lru_cache(maxsize=100_000)
def role_of(stem: str) -> Role | None:
    """The role of a stem, if it has one. Numbers and single letters are markers."""
    return _ROLE_OF.get(stem) or ("marker" if len(stem) == 1 or stem[-1].isdigit() else None)
