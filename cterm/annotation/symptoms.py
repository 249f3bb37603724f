"""Tell a symptom from a diagnosis, and say which diagnoses usually come with it."""

from functools import cache

from cterm.normalize.answer import Answer
from cterm.resources import resource
from cterm.settings import ICD10CM

_TYPES = frozenset(["T184", "T033"])


def first_code(answer: Answer) -> str:
    """An answer's first code in ICD-10-CM, or nothing."""
    return "".join(answer.best_codes(ICD10CM)[:1])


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
    lines = resource("data", "notes", "symptoms.tsv").read_text(encoding="utf-8").splitlines()
    return [
        (tuple(one.split()), tuple(other.split())) for one, other in (line.split("\t") for line in lines[1:])
    ]
