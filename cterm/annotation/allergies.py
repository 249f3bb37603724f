"""Mark the mentions that are allergens and reactions, and add the allergens that are no mentions."""

from bisect import bisect_left
from dataclasses import replace

from cterm.annotation.spans import Notes, Span, ask, by_note
from cterm.normalize.asserted import is_disease, is_drug
from cterm.normalize.engine import Engine
from cterm.normalize.kinds import ANATOMY
from cterm.settings import ICD10CM
from cterm.text.allergens import Allergen, allergens_of

# No more mentions than this overlap one place.
_OVERLAPPING = 5


def with_allergens(batch: Notes, mentions: list[Span], engine: Engine) -> list[Span]:
    """The mentions in order. An allergen that is no known substance gets the concept of its allergy."""
    added: list[Span] = []
    dropped: set[Span] = set()
    for number, own in enumerate(by_note(mentions, len(batch.notes))):
        text, has_allergen = batch.notes[number].text, False
        for allergen in allergens_of(batch.notes[number]):
            inside = _overlapping(own, *allergen[:2])
            if allergen.must_be_drug and not any(is_drug(each.answer) for each in inside):
                continue
            if _is_disorder(allergen, inside):
                # "Penicillin, hives" has a reaction, and "Allergies: hay fever" a problem.
                _mark(inside * has_allergen, context="reaction")
                continue
            named = [each for each in inside if _is_allergen(each, allergen)]
            if not named:
                dropped.update(inside)
                added += (named := [replace(batch.term(number, *allergen[:2]), way="allergen")])
            _mark(_overlapping(own, *allergen.reaction) if allergen.reaction else [], context="reaction")
            reaction = " ".join(text[slice(*allergen.reaction)].split()) if allergen.reaction else ""
            _mark(named, context="allergy", reaction=reaction)
            has_allergen = True
    asked = [replace(each, term=f"allergy to {each.term}") for each in added]
    ask(asked, engine)
    for span, each in zip(added, asked, strict=True):
        if each.answer.is_same and (each.answer.best_codes(ICD10CM) or not engine.codes_diagnoses):
            span.answer = replace(each.answer, attributes=span.answer.attributes)
    kept = [*(each for each in mentions if each not in dropped), *added]
    return sorted(kept, key=lambda each: (each.note, each.start))


def _overlapping(spans: list[Span], start: int, end: int) -> list[Span]:
    first, stop = (bisect_left(spans, place, key=lambda each: each.start) for place in (start, end))
    return [each for each in spans[max(first - _OVERLAPPING, 0) : stop] if each.end > start]


def _is_disorder(allergen: Allergen, inside: list[Span]) -> bool:
    """A sting is one too, but in this list it is what the patient is allergic to."""
    return (
        bool(inside)
        and not allergen.is_named
        and all(
            is_disease(each.answer) and each.end <= allergen.end and "sting" not in each.term
            for each in inside
        )
    )


def _is_allergen(mention: Span, allergen: Allergen) -> bool:
    """A substance that is most of the item, or a name such as "peanut allergy". An egg is no cell."""
    concept = mention.answer.concept
    if is_disease(mention.answer):
        return mention.end > allergen.end
    is_most = 2 * (mention.end - mention.start) >= allergen.end - allergen.start - 5
    return concept is not None and is_most and set(ANATOMY).isdisjoint(concept.types)


def _mark(spans: list[Span], **attributes: str) -> None:
    said = {name: value for name, value in attributes.items() if value}
    for span in spans:
        span.answer = replace(span.answer, attributes=(span.answer.attributes or {}) | said)
