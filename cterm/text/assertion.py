"""What a note asserts of a mention: by its section, its lead-in, its form field and its sentence."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

from cterm.text.forms import Field, fields_of
from cterm.text.scopes import Cue, Found, Sentence
from cterm.text.sections import Place, places_of
from cterm.text.sentences import Layout
from cterm.text.triggers import ASSERTED, CHANGES, EARLIER, PERSONS, Trigger, Triggers, tokens_of

# A mention's short form does not part it from a trigger: "deep vein thrombosis (DVT) ruled out".
_ASIDE = re.compile(r" ?\([A-Z][A-Z\d]{1,6}s?\)")
_DATED = re.compile(
    r"[ ,(–-]{1,3}(?:x ?\d |(?:back )?in )?(?:(?:\d\d?/)?(?:19|20)\d\d|(?:at )?(?:the )?aged? (?:of )?\d\d?)\b"
    r"(?![/.-]\d| ?(?:mg|mcg|ml|units?|iu)\b)"
)
_SEX = re.compile(
    r"(?i)(?:old|\dy/?o?|y/?o|y\.o\.) ?(?:\w+ )??(?:(male|man|boy|gentleman|m)|female|woman|girl|lady|f)\b"
)
_DIED = re.compile(r"(?i)\b(?:died|deceased|passed away)\b")
_CELL = re.compile(r"[|\t]([^|\t\n]{1,30})(?=[|\t\n]|\Z)")
_ROW = re.compile(r"[^\n]{0,200}")
_SWITCHES = ("switch", "chang", "transition", "replace")
_WORDING = (
    dict.fromkeys(PERSONS, "someone else's") | dict.fromkeys(EARLIER, "past") | {"allergy": "an allergy"}
)
_OF_ALLERGEN = ("allergy", "negated", "uncertain", *PERSONS)
_GIVEN = Trigger({}, {})


class Assertion(NamedTuple):
    """The columns of `records.ASSERTION`, the triggers that decided them, and the kinds of those."""

    negated: bool
    uncertain: bool
    temporality: str
    experiencer: str
    reason: str | None
    kinds: frozenset[str] = frozenset()

    @property
    def is_affirmed(self) -> bool:
        """Whether it is or was so, for whomever."""
        return not (self.negated or self.uncertain or self.temporality == "hypothetical")

    @property
    def change(self) -> str | None:
        """What is done with a drug."""
        return next((kind for kind in CHANGES if kind in self.kinds), None)


_PRESENT = Assertion(False, False, "current", "patient", None)


class Note(Layout):
    """A text with its structure, which is read when it is first needed."""

    def __init__(self, text: str, triggers: Triggers) -> None:
        super().__init__(text)
        self.triggers = triggers
        self._sentences: dict[tuple[int, int], Sentence] = {}

    @cached_property
    def places(self) -> list[Place]:
        """Where each line or run-on section starts, with what governs it."""
        return places_of(self.text, self.triggers)

    @cached_property
    def _starts(self) -> list[int]:
        return [each.start for each in self.places]

    @cached_property
    def _fields(self) -> list[Field]:
        """An empty box in a plan is a thing to do."""
        return [
            each
            for each in fields_of(self.text)
            if "[ ]" not in each.reason or self.place(each.start).kind != "plan"
        ]

    @cached_property
    def _clauses(self) -> list[int]:
        """No trigger reaches over a sentence's end, a form's mark or a heading."""
        marks = (end for each in self._fields for end in each.mark)
        return sorted({*self.breaks, *marks, *self._starts})

    def place(self, offset: int) -> Place:
        """What governs an offset."""
        return self.places[bisect_right(self._starts, offset) - 1]

    def lines(self, kinds: Container[str]) -> Iterator[tuple[int, int]]:
        """The ends of the lines in some kinds of section, without their headings."""
        for place, end in zip(self.places, [*self._starts[1:], len(self.text)], strict=True):
            if place.kind in kinds:
                yield max(place.start, place.body), end

    def clause(self, start: int, end: int) -> Sentence:
        """The tokens and triggers around some characters."""
        bounds = self._clauses
        last = min(bisect_right(bounds, max(start, end - 1)), len(bounds) - 1)
        return self._sentence(bounds[bisect_right(bounds, start) - 1], bounds[last])

    def assertion(
        self, start: int, end: int, *, is_drug: bool = False, is_allergen: bool = False
    ) -> Assertion:
        """What the text says of the mention at [start, end)."""
        text, sentence, place = self.text, self.clause(start, end), self.place(start)
        aside = _ASIDE.match(text, end)
        opening, closing = sentence.at(start), sentence.at(aside.end() if aside else end)
        before = sentence.before(opening, self._given(place, start), self._antecedent)
        after = sentence.after(closing) | self._in_cells(end)
        for cue in sentence.cues_in(opening, opening + 1):  # "old MI" has its trigger inside
            after |= {kind: cue for kind in cue.trigger.forward if kind in EARLIER and cue.stop < closing}
        if (year := _DATED.match(text, end)) and "diagnosed" not in sentence.tokens[
            max(opening - 4, 0) : opening
        ]:
            after.setdefault("history", _given(f'"{year[0].strip(" ,(–-")}"'))
        found = _of_drug(before, after, sentence, opening, closing) if is_drug else _of_finding(before, after)
        if is_allergen:  # it lasts, and is not what is stopped or avoided
            found = {"allergy": _given("its list")} | {
                kind: found[kind] for kind in _OF_ALLERGEN if kind in found
            }
        elif not is_drug:
            found.pop("allergy", None)
        reasons = {kind: each.words if each.first < 0 else f'"{each.words}"' for kind, each in found.items()}
        if field := self._field(start):
            if (
                "negated" in found
                and found["negated"].first >= 0
                and field.verdict == "affirmed"
                and "answer" in field.reason
            ):
                del reasons["negated"]
            reasons.pop("hypothetical" if "answer" in field.reason else "", None)
            if field.verdict != "affirmed":
                reasons[field.verdict] = field.reason
        elif sentence.token(len(sentence.tokens) - 1) == "?":
            reasons.setdefault("uncertain", '"?"')
        if place.kind == "social" and "negated" in reasons:  # the habit is denied for the past too
            reasons.setdefault("history", f'the section "{place.title}"')
        return _asserted(reasons) if reasons else _PRESENT

    def _sentence(self, start: int, end: int) -> Sentence:
        if (start, end) not in self._sentences:
            self._sentences[start, end] = Sentence(self.text, start, end, self.triggers)
        return self._sentences[start, end]

    def _field(self, offset: int) -> Field | None:
        after = bisect_right(self._fields, offset, key=lambda each: each.start)
        return self._fields[after - 1] if after and offset < self._fields[after - 1].end else None

    def _given(self, place: Place, offset: int) -> Found:
        """What the heading and the lead-ins over a place say of all under them."""
        given: Found = {}
        if place.kind in (*ASSERTED, *CHANGES) and offset >= place.body:
            given[place.kind] = _given(f'the section "{place.title}"')
        for start, end in place.leads:
            first = max(start, self.sentence(max(start, end - 1))[0])
            lead = self._sentence(first, end)
            found = lead.before(len(lead.tokens), {}, self._antecedent)
            cue = _given(f'the lead-in "{" ".join(self.text[first:end].split())[-60:]}"')
            given |= dict.fromkeys(found, cue)
        return given

    def _in_cells(self, end: int) -> Found:
        """The triggers that fill a later cell of a table's row: "warfarin | 5 mg | stopped"."""
        found: Found = {}
        row = _ROW.match(self.text, end)
        for cell in _CELL.findall(row[0]) if row and ("|" in row[0] or "\t" in row[0]) else ():
            if trigger := self.triggers.phrases.get(tokens_of(cell)):
                kinds = (trigger.forward.keys() | trigger.backward.keys()) - {"negated"}
                found |= dict.fromkeys(
                    sorted(kinds.intersection([*ASSERTED, *CHANGES])), _given(f'"{cell.strip()}"')
                )
        return found

    def _antecedent(self, sentence: Sentence, pronoun: Cue, found: Found) -> Found:
        """The other person whom "she" or "he" stands for: one of another sex than the patient, or one who died."""
        start = sentence.start
        persons = {kind: found[kind] for kind in PERSONS if kind in found and found[kind].first >= 0}
        if not persons and pronoun.first == 0 and start and self.text[start - 1] != "\n":
            sentence = self.clause(start - 1, start)
            earlier = sentence.before(len(sentence.tokens), {}, lambda *_: {})
            persons = {kind: earlier[kind] for kind in PERSONS if kind in earlier}
            verb = self.clause(start, start + 1).token(1)
        else:
            verb = sentence.token(pronoun.stop)
        for kind, person in persons.items():
            owner = {"his": "he", "her": "she"}.get(sentence.token(person.first - 1)) or self._pronoun
            has_died = verb in ("had", "was", "died") and _DIED.search(self.text, sentence.start, start + 100)
            if person.trigger.pronoun == pronoun.words and (has_died or owner not in (pronoun.words, "")):
                return {kind: person}
        return {}

    @cached_property
    def _pronoun(self) -> str:
        """The patient's, if the note's opening tells the sex."""
        found = _SEX.search(self.text, 0, 2_000)
        return "" if not found else "he" if found[1] else "she"


def _given(reason: str) -> Cue:
    """A trigger from outside the sentence."""
    return Cue(-1_000, -1_000, reason, _GIVEN)


def _of_finding(before: Found, after: Found) -> Found:
    return {kind: cue for kind, cue in (after | before).items() if kind not in CHANGES}


def _of_drug(before: Found, after: Found, sentence: Sentence, opening: int, closing: int) -> Found:
    """A drug has the nearest change. It is not past for standing beside a disease's history."""
    found = _of_finding(before, after)
    for kind in EARLIER:
        cue = found.get(kind)
        if cue and kind != "past" and not 0 <= opening - cue.stop < 2:
            del found[kind]
            found |= {"earlier": cue} if cue.first >= closing else {}  # "started two years ago"
    changes = [(opening - cue.stop, kind, cue) for kind, cue in before.items() if kind in CHANGES]
    changes += [
        (cue.first - closing + (kind == "taken"), kind, cue) for kind, cue in after.items() if kind in CHANGES
    ]
    if not changes:
        return found
    _, kind, cue = min(
        changes, key=lambda each: (each[1] == "taken" and each[2].words in ("on", "home"), abs(each[0]))
    )
    if cue.words.startswith(_SWITCHES):
        if {"to", "with"}.intersection(sentence.tokens[max(cue.stop, 0) : opening]):
            kind = "started"
        elif "to" in sentence.tokens[closing : closing + 2] and kind == "changed":
            kind = "stopped"
    if kind in ("stopped", "held") and "negated" in found and cue.words.startswith(("no ", "do not")):
        del found["negated"]
    return found | {kind: cue}


def _asserted(reasons: dict[str, str]) -> Assertion:
    is_past = "stopped" in reasons or any(kind in reasons for kind in EARLIER)
    said = {
        _WORDING.get(kind, kind): why
        for kind, why in reasons.items()
        if kind not in ("taken", "assessed", "earlier")
    }
    return Assertion(
        negated="negated" in reasons,
        uncertain="uncertain" in reasons,
        temporality="hypothetical" if "hypothetical" in reasons else "past" if is_past else "current",
        experiencer="other" if any(kind in reasons for kind in PERSONS) else "patient",
        reason="; ".join(f"{kind} by {why}" for kind, why in sorted(said.items())) or None,
        kinds=frozenset(reasons),
    )
