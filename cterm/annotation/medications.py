"""A visit's medications: each substance once, with what was last done with it and its latest dose."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cterm.annotation.addressed import ASSESSING
from cterm.annotation.spans import Span
from cterm.normalize.asserted import is_drug
from cterm.text.assertion import Note

# Minerals, vitamins, poisons and the body's own substances are more often measured, eaten or abused.
_MAY_BE_OTHER = frozenset(["T123", "T126", "T127", "T131", "T168", "T196", "T197"])
_DOSE = ("strength", "dose")


def medications_of(note: Note, mentions: Sequence[Span]) -> Iterator[tuple[Span, str]]:
    """The mention that decides each one's state, with that state."""
    drugs: dict[str, list[Span]] = {}
    for each in mentions:
        if is_drug(each.answer) and each.is_the_patients and _is_taken(note, each):
            key = (each.answer.attributes or {}).get("ingredient_ids") or "|".join(
                sorted(each.answer.concept_ids)
            )
            drugs.setdefault(key, []).append(each)
    kinds = {place.kind for place in note.places}
    for own in drugs.values():
        if not _is_class(own[0]) or _stands_alone(
            note, own, [each for some in drugs.values() for each in some]
        ):
            span, state = _decided(note, own, kinds)
            yield _with_dose(span, state, own), state


def _is_taken(note: Note, span: Span) -> bool:
    kind, concept = note.place(span.start).kind, span.answer.concept
    if _has_dose(span) or kind == "medications":
        return True
    is_plain = not concept or _MAY_BE_OTHER.isdisjoint(concept.types)
    is_done = _change(span) not in (None, "changed")
    return kind not in ("social", "findings") and (is_plain or is_done)


def _is_class(span: Span) -> bool:
    concept = span.answer.concept
    return bool(
        concept and concept.name.endswith("s") and not concept.name.endswith("us") and not _has_dose(span)
    )


def _stands_alone(note: Note, own: list[Span], drugs: list[Span]) -> bool:
    """A class is listed where it is itself ordered or listed, and none of its drugs is named."""
    named = [each for each in drugs if not _is_class(each)]
    is_named = any(
        each.answer.concept and own[0].answer.concept_ids[0] in each.answer.concept.ancestors
        for each in named
    )
    lines = {note.place(each.start) for each in named}
    return not is_named and any(
        note.place(each.start) not in lines
        and (
            note.place(each.start).kind == "medications"
            or _opens_item(note, each)
            or _change(each) == "started"
        )
        for each in own
    )


def _opens_item(note: Note, span: Span) -> bool:
    return note.place(span.start).kind == "plan" and note.clause(span.start, span.end).at(span.start) <= 1


def _change(span: Span) -> str | None:
    said = span.answer.assertion
    return said and ("stopped" if said.temporality == "past" else said.change)


def _has_dose(span: Span) -> bool:
    return any(name in (span.answer.attributes or ()) for name in _DOSE)


def _decided(note: Note, own: list[Span], kinds: set[str]) -> tuple[Span, str]:
    """The plan has the last word. A start or a change that the story tells was before this visit."""
    planned = [each for each in own if note.place(each.start).kind in ASSESSING]
    for spans in planned, own:
        changes = [(each, change) for each in spans if (change := _change(each))]
        made = [(each, change) for each, change in changes if change != "taken"]
        if changes:
            span, change = (
                (
                    made
                    if made and changes[-1][0].start - made[-1][0].start < 400 and made[-1][1] != "stopped"
                    else changes
                )[-1]
                if spans is planned
                else (made or changes)[-1]
            )
            is_told = note.place(span.start).kind not in (*ASSESSING, "medications") and not kinds.isdisjoint(
                ASSESSING
            )
            is_earlier = change in ("started", "changed") and (is_told or "earlier" in span.kinds)
            return span, "current" if change == "taken" or is_earlier else change
    is_new = planned == own and ("medications" in kinds or note.place(own[0].start).kind == "plan")
    return max(reversed(own), key=_has_dose), "started" if is_new else "current"


def _with_dose(span: Span, state: str, own: list[Span]) -> Span:
    """A change makes an earlier dose wrong."""
    doses = [each for each in own if _has_dose(each) and (state != "changed" or each.start >= span.start)]
    chosen = span if _has_dose(span) and state != "current" or not doses else doses[-1]
    attributes = {name: value for name, value in (chosen.answer.attributes or {}).items() if name != "change"}
    answer = replace(span.answer, attributes=attributes)
    return (
        replace(chosen, answer=replace(chosen.answer, attributes=attributes))
        if state == "current"
        else replace(span, answer=answer)
    )
