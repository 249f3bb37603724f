"""A history, a family history, a status or an allergy takes a code of its own, and never the disease's."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from cterm.normalize.coding.assignment import Assignment, first_of
from cterm.normalize.coding.ranking import Ranked
from cterm.normalize.rules import WRONG
from cterm.resources import data_rows

Codings = Mapping[str, list[Ranked]]

# How the index words each context, and last how it words the thing itself.
_WORDINGS = {
    "": ("{}",),
    "history": ("history of {}", "status {}", "{}"),
    "family history": ("family history of {}", "{}"),
    "status": ("status {}", "presence of {}", "{}"),
    "allergy": ("allergy to {}", "poisoning by {}"),
}
_AFTER_PROCEDURE = "Z98.890"


def is_coded(context: str) -> bool:
    """Whether what stands in a context gets a code. What is uncertain or denied does not."""
    return context in _WORDINGS


def wordings_of(text: str, context: str) -> list[str]:
    """The texts to look up for a thing in a context."""
    return [each.format(text) for each in _WORDINGS[context]]


def in_context(text: str, context: str, codings: Codings) -> Assignment | None:
    """The index's own code for a thing in a context, or else that for the thing's block or chapter."""
    *listed, itself = [first_of(codings[each]) for each in wordings_of(text, context)]
    code = _code_for(context, itself.code) if itself and itself.is_sure else None
    for each in filter(None, listed):
        way = each.ranked.way
        is_fitting = each.is_whole and not way.adds and (each.code[0] == "Z" or context == "allergy")
        if is_fitting and (not code or min(way.cover.values) > 0.85):
            return replace(each, context=context)
    if itself is None or not context:
        return itself
    itself, diagnosis = replace(itself, context=context), itself.ranked.diagnosis
    if code:
        return itself.becomes(code, f"Its {context} takes {code}")
    if context in ("history", "status") and itself.code[0] == "Z" and itself.is_sure:
        return itself
    if context in ("history", "status") and diagnosis.procedures:
        itself = replace(itself, confidence=diagnosis.answer.confidence, left_over=diagnosis.written)
        return itself.becomes(_AFTER_PROCEDURE, "An earlier procedure has no code of its own")
    return itself.held_back(WRONG, f"Its {context} takes a code of its own")


def _code_for(context: str, code: str) -> str | None:
    starts = [("history" if context == "status" else context, code[:size]) for size in (5, 3, 2, 1)]
    return next((_codes()[each] for each in starts if each in _codes()), None)


@cache
def _codes() -> dict[tuple[str, str], str]:
    rows = data_rows("coding", "history")
    return {(context, start): code for context, code, starts in rows for start in starts.split()}
