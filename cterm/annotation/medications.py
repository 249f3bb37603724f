"""A visit's medications: each substance once, with what was last done with it and its latest dose."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cterm.annotation.addressed import ASSESSING
from cterm.annotation.spans import Span
from cterm.normalize.asserted import is_drug
from cterm.text.assertion import Note

# Minerals, vitamins, poisons and the body's own substances are more often measured or eaten than given.
_MAY_BE_OTHER = frozenset(["T123", "T126", "T127", "T131", "T168", "T196", "T197"])
# Vocabularies list these as medicines. A note means them as such only with a dose, or in a list of medicines.
_HABITS = (
    "alcohol",
    "caffeine",
    "cannabis",
    "cocaine",
    "ethanol",
    "heroin",
    "illicit",
    "methamphetamine",
    "smoke",
)
_EATEN = re.compile(r"(?i)[ -](?:diet|meals?|intake|restriction|levels?|free|rich|foods?)\b")
_NUMBER = re.compile(r" \d")
_DOSE = ("strength", "dose")


def medications_of(note: Note, mentions: Sequence[Span]) -> Iterator[tuple[Span, str]]:
    """The mention that decides each one's state, with that state."""
    drugs: dict[str, list[Span]] = {}
    for each in mentions:
        if each.way == "medication" or (is_drug(each.answer) and _is_taken(note, each)):
            key = (each.answer.attributes or {}).get("ingredient_ids") or "|".join(
                sorted(each.answer.concept_ids)
            )
            drugs.setdefault(key or each.term.lower(), []).extend([each] * each.is_the_patients)
    kinds = {place.kind for place in note.places}
    named = [each for own in drugs.values() for each in own if not _is_class(each)]
    above = {ancestor for each in named if each.answer.concept for ancestor in each.answer.concept.ancestors}
    lines = {note.place(each.start) for each in named}
    for own in filter(None, drugs.values()):
        # A class is listed where it is itself ordered or listed, and none of its drugs is named.
        is_ordered = any(note.place(each.start) not in lines and _is_ordered(note, each) for each in own)
        if not all(map(_is_class, own)) or (is_ordered and above.isdisjoint(own[0].answer.concept_ids)):
            span, state = _decided(note, own, kinds)
            yield _with_dose(span, state, own), state


def _is_taken(note: Note, span: Span) -> bool:
    kind, concept = note.place(span.start).kind, span.answer.concept
    if _EATEN.match(note.text, span.end) or span.kinds >= {"tolerated", "past"}:
        return False
    if _has_dose(span) or kind == "medications" or concept is None:
        return True
    is_level = (
        _NUMBER.match(note.text, span.end)
        and kind not in ASSESSING
        and "meds" not in note.clause(*span.ends).tokens
    )
    is_medicine = (_MAY_BE_OTHER.isdisjoint(concept.types) and not is_level) or _change(span) not in (
        None,
        "changed",
    )
    return is_medicine and kind not in ("social", "findings") and not concept.name.lower().startswith(_HABITS)


def _is_class(span: Span) -> bool:
    name = span.answer.concept.name if span.answer.concept else ""
    return name.partition(",")[0].endswith("s") and not name.endswith("us") and not _has_dose(span)


def _is_ordered(note: Note, span: Span) -> bool:
    kind = note.place(span.start).kind
    opens_item = kind == "plan" and note.clause(span.start, span.end).at(span.start) <= 1
    return kind == "medications" or opens_item or _change(span) == "started"


def _change(span: Span) -> str | None:
    said = span.answer.assertion
    return said and ("stopped" if said.temporality == "past" else said.change)


def _has_dose(span: Span) -> bool:
    return any(name in (span.answer.attributes or ()) for name in _DOSE)


def _decided(note: Note, own: list[Span], kinds: set[str]) -> tuple[Span, str]:
    """The plan has the last word. A start or a change that the story tells was before this visit."""
    planned = [each for each in own if note.place(each.start).kind in ASSESSING]
    for spans in planned, own:
        if told := [each for each in spans if _change(each)]:
            # To go on with a drug undoes a pause, and no other change.
            made = [each for each in told if _change(each) != "taken"]
            span = made[-1] if made and _change(made[-1]) != "held" else told[-1]
            is_story = (
                note.place(span.start).kind not in (*ASSESSING, "medications") and "assessment" in kinds
            )
            is_earlier = _change(span) in ("started", "changed") and (is_story or "earlier" in span.kinds)
            return span, "current" if is_earlier or _change(span) == "taken" else _change(span) or "current"
    is_new = planned == own and ("medications" in kinds or note.place(own[0].start).kind == "plan")
    return max(reversed(own), key=_has_dose), "started" if is_new else "current"


def _with_dose(span: Span, state: str, own: list[Span]) -> Span:
    """A change makes an earlier dose wrong."""
    doses = [each for each in own if _has_dose(each) and (state != "changed" or each.start >= span.start)]
    dosed = doses[-1] if doses and not (_has_dose(span) and state != "current") else span
    attributes = {name: value for name, value in (dosed.answer.attributes or {}).items() if name != "change"}
    shown = dosed if state == "current" else span
    return replace(shown, answer=replace(shown.answer, attributes=attributes))
