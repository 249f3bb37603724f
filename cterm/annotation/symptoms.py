"""Tell a symptom from a diagnosis, and say which diagnoses usually come with it."""

from functools import cache

from cterm.normalize.answer import Answer
from cterm.normalize.asserted import first_code
from cterm.resources import data_rows

_TYPES = frozenset(["T184", "T033"])


def is_symptom(answer: Answer) -> bool:
    """By its code or, without one, by its type."""
    if code := first_code(answer):
        return code[0] == "R" or any(code.startswith(symptoms) for symptoms, _ in _rows())
    return bool(answer.concept and answer.concept.types and _TYPES.issuperset(answer.concept.types))


def comes_with(symptom: Answer, diagnosis: Answer) -> bool:
    """Whether a symptom is a usual one of a diagnosis, and not of the other side."""
    sides = {(each.attributes or {}).get("side") for each in (symptom, diagnosis)} - {None, "bilateral"}
    ours, theirs = first_code(symptom), first_code(diagnosis)
    return len(sides) < 2 and any(ours.startswith(one) and theirs.startswith(other) for one, other in _rows())


@cache
def _rows() -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    return [(tuple(one.split()), tuple(other.split())) for one, other in data_rows("notes", "symptoms")]
