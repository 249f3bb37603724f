"""A visit's problems: each once, in its most specific words, and coded together as a coder would."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from cterm.annotation.addressed import ASSESSING, addressed
from cterm.annotation.spans import Span
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.asserted import lasts
from cterm.normalize.engine import Engine
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Question
from cterm.resources import resource
from cterm.settings import ICD10CM
from cterm.text.assertion import Note
from cterm.text.words import fold, stems

# From the weakest to the strongest.
STATES = ("past", "current", "addressed")
_SYMPTOM_TYPES = frozenset(["T184", "T033"])
_OPEN = re.compile(r"(?i)unspecified|without")
# A visit has no more problems that the coder can take together.
_MOST_COMBINED, _MOST = 12, 200


@dataclass(eq=False)
class Problem:
    """The mention that says most of one thing, and the thing's state."""

    span: Span
    state: str

    @property
    def code(self) -> str:
        """Its first code in ICD-10-CM, if any."""
        return "".join(self.span.answer.best_codes(ICD10CM)[:1])

    @property
    def is_open(self) -> bool:
        """Whether its code leaves something unsaid."""
        coded = (self.span.answer.coded or {}).get(ICD10CM)
        return not (coded and coded.title) or bool(_OPEN.search(coded.title or ""))

    @cached_property
    def stems(self) -> frozenset[str]:
        """Those of its term."""
        return frozenset(stems(fold(self.span.term)))

    @property
    def is_symptom(self) -> bool:
        """By its code or, without one, by its type."""
        concept = self.span.answer.concept
        if self.code:
            return self.code[0] == "R" or any(self.code.startswith(each) for each, _ in _explanations())
        return bool(concept and concept.types and _SYMPTOM_TYPES.issuperset(concept.types))


def problems_of(note: Note, mentions: Sequence[Span], tables: Tables) -> list[Problem]:
    """In the order of their states, then of the note."""
    own = [each for each in mentions if each.is_problem and each.is_the_patients]
    assessed = addressed(note, own, mentions)
    found = [Problem(each, "addressed" if each in assessed else _state(each, tables)) for each in own]
    if not assessed and any(
        each.is_problem and note.place(each.start).kind in ASSESSING for each in mentions
    ):
        _address_complaint(note, found)
    diagnoses = [
        each for each in _merged(found) if not each.is_symptom or each.state == "addressed" or not assessed
    ]
    kept = [each for each in diagnoses if _is_listed(each, note, diagnoses)]
    return sorted(kept, key=lambda each: (-STATES.index(each.state), each.span.start))


def _state(span: Span, tables: Tables) -> str:
    answer = span.answer
    is_past = answer.assertion and answer.assertion.temporality == "past"
    return "past" if is_past and ("past" in span.kinds or not lasts(answer, tables)) else "current"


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
    for each in sorted(problems, key=lambda each: -STATES.index(each.state)):
        distinct.setdefault((each.code, *each.span.answer.concept_ids), each)
    kept: list[Problem] = []
    for one in distinct.values():
        for place, other in enumerate(kept[:_MOST]):
            if _includes(other, one) and one.state != "past":
                kept[place] = Problem(one.span, other.state)
                break
            if _includes(one, other) or (one.code and one.code == other.code):
                break
        else:
            kept.append(one)
    return kept


def _includes(wide: Problem, narrow: Problem) -> bool:
    """Whether one mention only says less of the same thing: by the codes' tree, or by concepts and words."""
    ours, theirs = wide.span.answer, narrow.span.answer
    has_fewer_words = wide.stems < narrow.stems
    if wide.code and narrow.code and wide.code != narrow.code:
        stem = wide.code[:7].rstrip("X09").rstrip(".").ljust(3, "\0") if wide.code[3:] else wide.code
        is_above = narrow.code.startswith(max(stem, wide.code[:3], key=lambda each: len(each.strip("\0"))))
        is_vague = has_fewer_words and (
            wide.code[:2] == narrow.code[:2] or wide.code[:3] in ("T14", "R52", "B99")
        )
        return (wide.is_open or wide.code == "R52") and (is_above or is_vague)
    if wide.code and wide.code == narrow.code:
        return has_fewer_words and wide.state == narrow.state
    is_kind = bool(ours.concept and theirs.concept and (ours.concept.id in theirs.concept.ancestors))
    return not wide.code and (
        is_kind or has_fewer_words or (ours.concept_ids == theirs.concept_ids and bool(narrow.code))
    )


def _is_listed(problem: Problem, note: Note, others: list[Problem]) -> bool:
    """A symptom is left out if a diagnosis explains it (guidelines, I.B.5), and so is a finding in passing."""
    if problem.is_symptom:
        causes = [
            each for each in others if not each.is_symptom and each.state in ("addressed", problem.state)
        ]
        is_explained = any(_explains(each, problem, note) for each in causes)
        return (
            problem.state != "past"
            and not is_explained
            and (problem.state == "addressed" or note.place(problem.span.start).kind != "findings")
        )
    concept = problem.span.answer.concept
    is_vague = len(problem.stems) == 1 and concept and concept.children > 10 and not problem.code
    is_passing = note.place(problem.span.start).kind == "findings" and any(
        each.state == "addressed" for each in others
    )
    return problem.state == "addressed" or not (is_vague or is_passing)


def _explains(diagnosis: Problem, symptom: Problem, note: Note) -> bool:
    first, last = sorted((diagnosis.span, symptom.span), key=lambda each: each.start)
    between = note.text[first.end : last.start] if last.start - first.end < 60 else "\n"
    if first is symptom.span and re.fullmatch(
        r"(?i)[^\n.]*\b(?:due to|secondary to|2/2|d/t|caused by) (?:an? )?", between
    ):
        return True
    rows = [causes for starts, causes in _explanations() if symptom.code.startswith(starts)]
    sides = {(each.span.answer.attributes or {}).get("side") for each in (diagnosis, symptom)} - {
        None,
        "bilateral",
    }
    is_usual = bool(diagnosis.code) and any(map(diagnosis.code.startswith, rows)) and len(sides) < 2
    # A symptom that heads an item of its own is a problem of its own.
    is_own_item = (
        "\n" in note.text[first.end : last.start][:5_000] and note.place(symptom.span.start).kind in ASSESSING
    )
    return is_usual and not (symptom.state == "addressed" and is_own_item)


def combine(visits: Sequence[list[Problem]], engine: Engine) -> None:
    """Code each visit's addressed problems as one cell. Those that share a code become one."""
    own = [
        [each for each in problems if each.state == "addressed" and each.code and each.code[0] != "Z"][
            :_MOST_COMBINED
        ]
        for problems in visits
    ]
    cells = ["; ".join(each.span.term for each in some) if some[1:] else None for some in own]
    for problems, some, answer in zip(
        visits, own, engine.in_batches(list(map(Question, cells))), strict=True
    ):
        codes = answer.best_codes(ICD10CM)
        before = {code for each in some for code in each.span.answer.best_codes(ICD10CM)}
        lost = [each for each in some if each.code not in codes]
        new = [place for place, code in enumerate(codes) if code not in before]
        if new and lost:
            _recode(
                problems,
                lost,
                [(codes[place], _title(answer, place)) for place in new],
                answer,
                engine.tables,
            )


def _title(answer: Answer, place: int) -> str:
    return ((answer.coded or {})[ICD10CM].title or "").split("|")[place]


def _recode(
    problems: list[Problem], lost: list[Problem], new: list[tuple[str, str]], whole: Answer, tables: Tables
) -> None:
    """Each new code goes to the problem whose own code was nearest to it. The rest are part of those."""
    taken: dict[Problem, list[tuple[str, str]]] = {}
    for code, title in new:
        nearest = max(
            lost,
            key=lambda each: (
                each.code[:3] == code[:3],
                each.code[:2] == code[:2],
                each.code[0] == code[0],
                each not in taken,
            ),
        )
        taken.setdefault(nearest, []).append((code, title))
    for problem in lost:
        if problem not in taken:
            problems.remove(problem)
            continue
        answer, (codes, titles) = problem.span.answer, zip(*taken[problem], strict=True)
        reasons = re.findall(
            rf"(?:{'|'.join(map(re.escape, codes))}): .*?(?= [A-Z]\d\w(?:\.\w+)?: |$)", whole.evidence
        )
        others = " and ".join(f'"{each.span.term}"' for each in lost if each not in taken)
        problem.span = replace(
            problem.span,
            answer=replace(
                answer,
                coded=(answer.coded or {})
                | {ICD10CM: Coded(sorted(codes), "|".join(codes), "|".join(titles))},
                confidence=min(answer.confidence, whole.confidence),
                evidence=f"{answer.evidence} With {others or 'the other problems of the visit'}: {' '.join(reasons) or whole.evidence}",
            ),
        )


@cache
def _explanations() -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    lines = resource("data", "notes", "symptoms.tsv").read_text(encoding="utf-8").splitlines()
    return [
        (tuple(one.split()), tuple(other.split())) for one, other in (line.split("\t") for line in lines[1:])
    ]
