"""Whether a row says something against a decision that was made without seeing it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cterm.normalize.answer import Answer
from cterm.normalize.by_parts import kinds_of
from cterm.normalize.coding.explain import attributes_of
from cterm.normalize.labs.analytes import tests_of
from cterm.normalize.labs.matching import lab_options
from cterm.normalize.matching import Matcher
from cterm.normalize.orders.reading import read_order
from cterm.normalize.read import cued_long_forms
from cterm.normalize.terms import Question
from cterm.settings import ICD10CM
from cterm.shortforms.mentions import Placed


@dataclass
class OwnAnswer:
    """A row, and what cterm makes of it by itself."""

    question: Question
    answer: Answer
    to: tuple[str, ...]
    untrained: Callable[[Question], Answer]
    matcher: Matcher

    @cached_property
    def own(self) -> Answer:
        """Its best answer without what the decisions taught."""
        return self.untrained(self.question)


def contradiction(decided: Answer, parts: Sequence[str], seen: str | None, row: OwnAnswer) -> str | None:
    """How one of some parts of a row rules a decision out. `seen` are the details that it was for."""
    if "target" in parts and row.to and decided.concept and _wants_other_code(decided, row):
        return f"that has no code in {' or '.join(row.to)}"
    if "details" in parts and _has_other_details(decided, seen, row):
        return f"this row has {row.question.details}"
    if "long_form" in parts and _has_other_sense(decided, row):
        return f'here the term means "{row.answer.long_form}"'
    return None


def _wants_other_code(decided: Answer, row: OwnAnswer) -> bool:
    """A procedure among diagnoses needs no code, unless the term is a diagnosis too."""
    listed = row.matcher.tables.codes(decided.concept_ids).values()
    if not {*(decided.coded or ()), *(each.source for own in listed for each in own)}.isdisjoint(row.to):
        return False
    return bool(kinds_of(row.matcher).asked) or (row.own.is_sure and any(map(row.own.best_codes, row.to)))


def _has_other_details(decided: Answer, seen: str | None, row: OwnAnswer) -> bool:
    """They state another value than the concept has, or they alone lead cterm to another answer."""
    tables, concept, details = row.matcher.tables, decided.concept, row.question.details or ""
    if concept and tests_of(tables.db).is_test([concept.id])[concept.id]:
        bare, detailed = (
            any(each.concept_ids == [concept.id] and not each.is_wrong for each in options)
            for options in lab_options([concept.name] * 2, [None, details], tables)
        )
        if bare:
            return not detailed
    titles = [title for each in (decided.coded or {}).values() for title in (each.title or "").split("|")]
    names = [*titles, *(each.name for each in tables.concepts(decided.concept_ids).values() if each)]
    if _states_otherwise(details.replace("|", " "), names):
        return True
    without = row.untrained(row.question._replace(details=seen))
    return _differs(row.own, decided) and _differs(row.own, without)


def _states_otherwise(details: str, names: list[str]) -> bool:
    """Whether they give a side, acuity, severity, encounter or strength that no name has, where one has
    any.
    """
    stated = list(map(attributes_of, names))
    for attribute, value in attributes_of(details).items():
        if (own := {each[attribute] for each in stated if attribute in each}) and value not in own:
            return True
    theirs, ours = (
        [
            each
            for text in texts
            for each in read_order(text).quantities
            if each.is_amount and not each.is_dose
        ]
        for texts in ([details], names)
    )
    strengths = [strength for each in ours if not each.is_bare for strength in each.readings]
    return bool(theirs and strengths) and not any(each.gives(strengths) for each in theirs)


def _has_other_sense(decided: Answer, row: OwnAnswer) -> bool:
    """A short form's commonest sense says nothing against a decision, unless the context speaks for it."""
    term, context, start, end, *_ = row.question
    tables = row.matcher.tables
    if not cued_long_forms([Placed(term or "", context, start, end)], tables)[0]:
        return False
    # A concept and one of its category's codes are one sense.
    ours, theirs = (
        {*each.concept_ids, *(code[:3] for code in each.best_codes(ICD10CM))}
        | {
            one.code[:3]
            for own in tables.codes(each.concept_ids).values()
            for one in own
            if one.source == ICD10CM
        }
        for each in (row.own, decided)
    )
    return ours.isdisjoint(theirs) and bool(decided.concept or row.own.is_sure)


def _differs(answer: Answer, other: Answer) -> bool:
    """Whether a sure answer has other codes or, where one of the two has none, other concepts."""
    sources = [each for each in answer.coded or () if answer.best_codes(each) and other.best_codes(each)]
    if sources:
        return answer.is_sure and any(answer.best_codes(each) != other.best_codes(each) for each in sources)
    return answer.is_sure and answer.concept_ids != other.concept_ids
