"""Whether a row says something against a decision that was made without seeing it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from cterm.normalize.answer import Answer
from cterm.normalize.by_parts import kinds_of
from cterm.normalize.labs.analytes import tests_of
from cterm.normalize.labs.matching import lab_options
from cterm.normalize.matching import Matcher
from cterm.normalize.read import read
from cterm.normalize.terms import Question
from cterm.shortforms.mentions import Placed

# A context that adds so much to a sense's probability speaks for it.
_CUED = 0.05


@dataclass
class Reading:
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


def contradiction(decided: Answer, parts: Sequence[str], seen: str | None, row: Reading) -> str | None:
    """How one of some parts of a row rules a decided concept out. `seen` are the details that it was for."""
    if decided.concept is None:
        return None
    if "target" in parts and _wants_other_code(decided, row):
        return f"that has no code in {' or '.join(row.to)}"
    if "details" in parts and _has_other_details(decided, seen, row):
        return f"this row has {row.question.details}"
    if "long_form" in parts and _has_other_sense(decided, row):
        return f'here the term means "{row.answer.long_form}"'
    return None


def _wants_other_code(decided: Answer, row: Reading) -> bool:
    """A procedure among diagnoses needs no code, unless the term is a diagnosis too."""
    listed = row.matcher.tables.codes(decided.concept_ids).values()
    if not {*(decided.coded or ()), *(each.source for own in listed for each in own)}.isdisjoint(row.to):
        return False
    return bool(kinds_of(row.matcher).asked) or (row.own.is_sure and any(map(row.own.best_codes, row.to)))


def _has_other_details(decided: Answer, seen: str | None, row: Reading) -> bool:
    """A test is compared by its specimen and unit.

    Any other concept, by whether the details change the answer.
    """
    tables, concept = row.matcher.tables, decided.concept
    if concept and tests_of(tables.db).is_test([concept.id])[concept.id]:
        bare, detailed = (
            any(each.concept_ids == [concept.id] and not each.is_wrong for each in options)
            for options in lab_options([concept.name] * 2, [None, row.question.details], tables)
        )
        if bare:
            return not detailed
    without = row.untrained(row.question._replace(details=seen))
    return _differs(row.own, decided) and _differs(row.own, without)


def _has_other_sense(decided: Answer, row: Reading) -> bool:
    """A short form's commonest sense says nothing against a decision, unless the context speaks for it."""
    term, context, start, end, *_ = row.question
    if not context or not term:
        return False
    placed = [Placed(term, context, start, end), Placed(term)]
    here, alone = (
        each.written_out for each in read(placed, [None] * 2, row.matcher.tables, short_forms=True)
    )
    if here is None or (
        alone and alone.long_form == here.long_form and here.confidence < alone.confidence + _CUED
    ):
        return False
    return row.own.concept_ids != decided.concept_ids


def _differs(answer: Answer, other: Answer) -> bool:
    """Whether a sure answer has other codes or, where one of the two has none, other concepts."""
    sources = [each for each in answer.coded or () if answer.best_codes(each) and other.best_codes(each)]
    if sources:
        return answer.is_sure and any(answer.best_codes(each) != other.best_codes(each) for each in sources)
    return answer.is_sure and answer.concept_ids != other.concept_ids
