"""A disease's code follows what is asserted of it: its own, that of its history, or none."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from cterm.normalize.answer import Answer, Coded
from cterm.normalize.kinds import DISORDERS, MEDICINES
from cterm.normalize.tables import Tables
from cterm.resources import data_rows
from cterm.settings import ICD10CM
from cterm.text.assertion import Assertion
from cterm.text.words import fold

# How a column would word each context. An empty wording takes no code.
_FAMILY, _HISTORY, _ALLERGY = "family history of {}", "history of {}", "allergy to {}"
_MEDICINES = frozenset(MEDICINES)
_DISORDER = re.compile("(?i)condition|diagnos|disease|disorder|finding|phenotyp|problem|symptom")
_OF_HISTORY = ("Z8", "Z9", "I25.2", "I69")
_OF_FAMILY = ("Z80", "Z81", "Z82", "Z83", "Z84")


def first_code(answer: Answer) -> str:
    """An answer's first code in ICD-10-CM, or nothing."""
    return "".join(answer.best_codes(ICD10CM)[:1])


def is_drug(answer: Answer) -> bool:
    """Whether an answer is a medicine, and not its level in a test."""
    attributes = answer.attributes or {}
    is_medicine = bool(answer.concept and not _MEDICINES.isdisjoint(answer.concept.types))
    return "ingredients" in attributes or (is_medicine and "value" not in attributes)


def is_disease(answer: Answer) -> bool:
    """Whether an answer is a disorder or a finding."""
    if answer.concept is None or is_drug(answer):
        return False
    return are_disorders(answer.concept.types) or bool(answer.coded and answer.best_codes(ICD10CM))


def are_disorders(types: list[str]) -> bool:
    """Whether some semantic types are those of one. In a vocabulary without types, any concept may be."""
    return not types or any(map(_is_disorder, types))


@cache
def _is_disorder(semantic_type: str) -> bool:
    """Outside UMLS, a type is a word: SNOMED CT's tag, an ontology's namespace, or a table's own."""
    return semantic_type in DISORDERS or bool(_DISORDER.search(semantic_type))


def is_over(answer: Answer, tables: Tables) -> bool:
    """Whether the patient no longer has a disorder. A chronic one of the history goes on."""
    said = answer.assertion
    if not said or said.temporality != "past" or "treated" in said.kinds:
        return False
    return (
        "past" in said.kinds
        or ("status" in said.kinds and first_code(answer) < "Z")
        or not _lasts(answer, tables)
    )


def _lasts(answer: Answer, tables: Tables) -> bool:
    """By its code or, without one, by its name."""
    starts, words = _lasting()
    name = f" {fold(answer.concept.name if answer.concept else '')} ".replace("'s ", " ").replace(",", "")
    listed = [each for own in tables.codes(answer.concept_ids[:1]).values() for each in own]
    codes = answer.best_codes(ICD10CM) or [each.code for each in listed if each.source == ICD10CM]
    if " chronic " in name or any(each.startswith(starts) for each in codes):
        return True
    return not codes and any(f" {word} " in name for word in words)


def follow_assertions(
    terms: Sequence[str], answers: Sequence[Answer], tables: Tables, code: Callable[[list[str]], list[Answer]]
) -> None:
    """Change the codes of the answers that have an assertion. `code` answers texts as a column's."""
    changed = [
        (answer, wording.format(answer.long_form or term) * (ICD10CM in answer.coded))
        for term, answer in zip(terms, answers, strict=True)
        if answer.coded and answer.assertion
        if (wording := _wording(answer, answer.assertion, tables)) is not None
    ]
    texts = sorted({text for _, text in changed if text})
    found = dict(zip(texts, code(texts), strict=True)) if texts else {}
    for answer, text in changed:
        own, other = answer.coded or {}, found.get(text, Answer())
        if is_disease(answer):
            # Other sources' codes stay as cross-references. One of ICD-10-CM would say that it is so.
            answer.coded = {
                source: Coded(each.codes * (source != ICD10CM), None, None) for source, each in own.items()
            }
            answer.attributes = {
                name: value for name, value in (answer.attributes or {}).items() if name != "missing"
            }
        codes = other.best_codes(ICD10CM)
        if len(codes) == 1 and codes[0].startswith(_OF_HISTORY):
            answer.coded = (answer.coded or {}) | (other.coded or {})
            answer.evidence += f' So it is coded as "{text}": {codes[0]}.'
        elif own != answer.coded and any(each.code for each in own.values()):
            answer.evidence += " So it gets no code."


def _wording(answer: Answer, said: Assertion, tables: Tables) -> str | None:
    """How to code an answer in its context. None if its own code stands."""
    code = first_code(answer)
    is_own = said.is_affirmed and said.experiencer == "patient"
    if not is_disease(answer):
        return _ALLERGY if "allergy" in said.kinds and is_own and answer.concept else None
    if said.is_affirmed and "family" in said.kinds:
        return None if code.startswith(_OF_FAMILY) else _FAMILY
    if not is_own or (answer.attributes or {}).get("context") == "reaction":
        return ""
    if code.startswith(_OF_HISTORY):
        return None
    return _HISTORY if is_over(answer, tables) else None


@cache
def _lasting() -> tuple[tuple[str, ...], list[str]]:
    codes, words = zip(*data_rows("notes", "lasting"), strict=True)
    return tuple(" ".join(codes).split()), "|".join(words).split("|")
