"""A visit's problems: each once, in its most specific words, and no symptom that a diagnosis explains."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cterm.annotation.addressed import ASSESSING, CAUSE, addressed
from cterm.annotation.spans import Span
from cterm.annotation.symptoms import comes_with, is_symptom
from cterm.normalize.asserted import first_code, is_over
from cterm.normalize.tables import Tables
from cterm.settings import ICD10CM
from cterm.text.assertion import Note
from cterm.text.markers import QUALIFIERS, SIDES
from cterm.text.words import fold, stems

STATES = ("addressed", "current", "past")
_OPEN = re.compile(r"(?i)unspecified|without")
# These name no site and no kind.
_VAGUE = ("T14", "R52", "B99", "C80", "D49.9", "Q89.9")
# A concept with more kinds than this, and no code, is no problem to list: "deformity".
_BROAD = 10
# A problem is compared with no more than so many others, so that time stays linear.
_MOST = 200


@dataclass(eq=False)
class Problem:
    """The mention that says most of one thing, and the thing's state."""

    span: Span
    state: str

    @property
    def code(self) -> str:
        """Its first code in ICD-10-CM, if any."""
        return first_code(self.span.answer)

    @cached_property
    def is_open(self) -> bool:
        """Whether its code leaves something unsaid."""
        coded = (self.span.answer.coded or {}).get(ICD10CM)
        return not (coded and coded.title) or bool(_OPEN.search(coded.title or ""))

    @cached_property
    def all_stems(self) -> frozenset[str]:
        """Those of its term."""
        return frozenset(stems(fold(self.span.term)))

    @cached_property
    def stems(self) -> frozenset[str]:
        """The same without a severity or a course."""
        return self.all_stems - (QUALIFIERS - {*SIDES, "acute", "chronic"})

    @cached_property
    def is_symptom(self) -> bool:
        """Whether it is one, or a sign."""
        return is_symptom(self.span.answer)


def problems_of(note: Note, mentions: Sequence[Span], tables: Tables) -> list[Problem]:
    """In the order of their states, then of the note."""
    assessing = [each for each in mentions if each.is_problem and note.place(each.start).kind in ASSESSING]
    own = [each for each in mentions if each.is_problem and each.is_the_patients]
    assessed = addressed(note, own, mentions)
    # "?UTI" is not settled by "antibiotics for the UTI".
    doubted = {
        concept for each in assessing if "uncertain" in each.kinds for concept in each.answer.concept_ids
    }
    found = [
        Problem(
            each, "addressed" if each in assessed else "past" if is_over(each.answer, tables) else "current"
        )
        for each in own
        if each in assessed
        or (each.answer.concept and (doubted.isdisjoint(each.answer.concept_ids) or "history" in each.kinds))
    ]
    if doubted and not assessed:
        _address_complaint(note, found)
    merged = _merged(found)
    causes = [each for each in merged if not each.is_symptom and each.state != "past"][:_MOST]
    is_assessed = any(each.state == "addressed" for each in merged)
    kept = [each for each in merged if _is_listed(each, note, causes, is_assessed)]
    return sorted(kept, key=lambda each: (STATES.index(each.state), each.span.start))


def _address_complaint(note: Note, problems: list[Problem]) -> None:
    """Where every diagnosis is uncertain, a coder reports what the patient came with (guidelines, IV.H)."""
    symptoms = [each for each in problems if each.is_symptom and each.state == "current"]
    stated = [each for each in symptoms if note.place(each.span.start).kind == "complaint"]
    first = [
        each for each in symptoms if note.sentence(each.span.start) == note.sentence(symptoms[0].span.start)
    ]
    for each in stated or first:
        each.state = "addressed"


def _merged(problems: list[Problem]) -> list[Problem]:
    """The strongest mentions come first, and a later one joins the first that is the same thing."""
    distinct: dict[tuple[str, ...], Problem] = {}
    for each in sorted(problems, key=lambda each: (STATES.index(each.state), -len(each.stems))):
        concepts = each.span.answer.concept_ids or [each.span.term.lower()]
        distinct.setdefault((each.code, *concepts), each)
    kept: list[Problem] = []
    for one in distinct.values():
        for place, other in enumerate(kept[:_MOST]):
            if one.state != "past" and _includes(other, one):
                kept[place] = Problem(one.span, other.state)
                break
            if _includes(one, other) or _is_same(one, other):
                break
        else:
            kept.append(one)
    return kept


def _is_same(one: Problem, other: Problem) -> bool:
    """A code for a history stands for many things, and one thing may have both its own code and that."""
    if one.code[:1] == "Z" and one.code == other.code and one.stems <= other.stems:
        return True
    if one.code[:1] == "Z" or one.code == "I25.2" or other.code == "I25.2":
        return one.span.answer.concept_ids == other.span.answer.concept_ids
    return bool(one.code) and one.code == other.code


def _includes(wide: Problem, narrow: Problem) -> bool:
    """Whether one mention only says less of the same thing: by the codes' tree, or by concepts and words."""
    ours, theirs = wide.span.answer, narrow.span.answer
    has_fewer_words = wide.stems < narrow.stems or wide.all_stems < narrow.all_stems
    if not wide.code:
        is_kind = bool(ours.concept and theirs.concept and ours.concept.id in theirs.concept.ancestors)
        is_coded = bool(narrow.code) and ours.concept_ids == theirs.concept_ids
        return is_kind or has_fewer_words or is_coded
    if wide.code.startswith(_VAGUE):
        return has_fewer_words
    if not (narrow.code and wide.is_open) or wide.code == narrow.code or wide.code[0] == "Z":
        return False
    # A finding, such as a low ejection fraction, is not the doctor's diagnosis.
    is_finding = bool(theirs.concept and theirs.concept.types == ["T033"] and not narrow.is_symptom)
    is_above = narrow.code.startswith(wide.code[:3] + wide.code[3:7].rstrip(".X09"))
    return (is_above and not is_finding) or (has_fewer_words and wide.code[:2] == narrow.code[:2])


def _is_listed(problem: Problem, note: Note, causes: list[Problem], is_assessed: bool) -> bool:
    """A symptom that a diagnosis explains is left out (guidelines, I.B.5), as is what is said in passing."""
    is_finding = note.place(problem.span.start).kind == "findings"
    if problem.is_symptom and any(_explains(each, problem, note) for each in causes):
        return False
    concept, is_assessing = problem.span.answer.concept, note.place(problem.span.start).kind in ASSESSING
    if (
        concept
        and concept.children > _BROAD
        and not (problem.code or is_assessing)
        and ICD10CM in (problem.span.answer.coded or ())
    ):
        return False
    if problem.state == "addressed":
        return True
    if problem.is_symptom:
        return problem.state == "current" and not (is_assessed or is_finding)
    return not (
        problem.code.startswith(_VAGUE[:3])
        or problem.code[:1] in tuple("VWXY")
        or (is_finding and is_assessed)
    )


def _explains(diagnosis: Problem, symptom: Problem, note: Note) -> bool:
    if diagnosis.state not in ("addressed", symptom.state):
        return False
    if 0 < diagnosis.span.start - symptom.span.end < 60 and CAUSE.search(
        note.text, symptom.span.end, diagnosis.span.start
    ):
        return True
    return comes_with(symptom.span.answer, diagnosis.span.answer)
