"""What a note asserts of a mention: by its section, its lead-in, its form field and its sentence."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from functools import cached_property
from typing import NamedTuple

from cterm.text.changes import of_drug
from cterm.text.clauses import Cue, Found, Sentence
from cterm.text.forms import Field, fields_of
from cterm.text.scopes import Forward, backward
from cterm.text.sections import Place, places_of
from cterm.text.sentences import Layout
from cterm.text.triggers import ASSERTED, CHANGES, EARLIER, PERSONS, Triggers, tokens_of

# A mention's short form does not part it from a trigger: "deep vein thrombosis (DVT) ruled out".
_ASIDE = re.compile(r" ?\([A-Z][A-Z\d]{1,6}s?\)")
_DATED = re.compile(
    r"[ ,(–-]{1,3}(?P<when>(?:x ?\d |(?:back )?in )?"
    r"(?:(?:\d\d?/)?(?:19|20)\d\d|(?:at )?(?:the )?aged? (?:of )?\w{1,9}))"
    r"\b(?![/.-]\d| ?(?:mg|mcg|ml|units?|iu)\b)",
    re.IGNORECASE,
)
# "H/o vomiting x 2 days" is the present complaint.
_ONGOING = re.compile(
    r"(?i) (?:(?:x ?|for (?:the )?(?:past |last )?)\w{1,7} ?(?:h|d|hours?|days?|w(?:ee)?ks?)|since [a-z]+)\b"
)
_FINAL = re.compile(r"(?i)(?:discharge|final) (?:diagnos|dx)")
_LONGEST_ROW = 200
_WORDING = (
    dict.fromkeys(PERSONS, "someone else's") | dict.fromkeys(EARLIER, "past") | {"allergy": "an allergy"}
)
_UNSAID = ("taken", "assessed", "concluded", "earlier", "tolerated")
_OF_DRUG = (*CHANGES, "weighed", "allergy")
_OF_ALLERGEN = ("allergy", "tolerated", "negated", "uncertain", *PERSONS)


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
        sentence, place, aside = self.clause(start, end), self.place(start), _ASIDE.match(self.text, end)
        opening, closing = sentence.at(start), sentence.at(aside.end() if aside else end)
        before = Forward(sentence, self._given(place, start), lambda: self._before(sentence)).at(opening)
        after = self._dated(sentence, opening, end) | backward(sentence, closing) | self._in_cells(place, end)
        for cue in sentence.cues_in(opening, closing):  # "old MI" has its trigger inside
            opens = cue.first == opening and cue.stop < closing
            after |= dict.fromkeys(cue.trigger.forward.keys() & (EARLIER if opens else {"history"}), cue)
            if opens and "now" in cue.trigger.forward:
                before = {kind: each for kind, each in before.items() if kind not in EARLIER}
        if "history" in before and before["history"].first >= 0 and _ONGOING.match(self.text, end):
            del before["history"]
        if after.pop("confirmed", None):
            before.pop("uncertain", None)
        before, after = (
            {kind: cue for kind, cue in side.items() if _holds(kind, cue, place)} for side in (before, after)
        )
        found = after | before
        if is_allergen:  # it lasts, and is not what is stopped or avoided
            found = {"allergy": Cue.outside("its list")} | {
                kind: found[kind] for kind in _OF_ALLERGEN if kind in found
            }
        elif is_drug:
            found = of_drug(before, after, sentence, opening, closing)
        if "allergy" in found and "tolerated" in found:
            del found["allergy"]
            found["past"] = found["tolerated"]
        reasons = {
            kind: cue.reason for kind, cue in found.items() if is_drug or is_allergen or kind not in _OF_DRUG
        }
        if field := self._field(start):
            # An answer settles what its question only supposes.
            for kind in ("negated", "hypothetical") if field.is_answer else ():
                if kind in reasons and found[kind].first >= 0:
                    del reasons[kind]
            reasons |= {field.verdict: field.reason} if field.verdict != "affirmed" else {}
        elif sentence.token(len(sentence.tokens) - 1) == "?":
            reasons.setdefault("uncertain", '"?"')
        if place.kind == "social" and "negated" in reasons:  # a habit is denied for the past too
            reasons.setdefault("history", f'the section "{place.title}"')
        return _asserted(reasons) if reasons else _PRESENT

    def _sentence(self, start: int, end: int) -> Sentence:
        if (start, end) not in self._sentences:
            self._sentences[start, end] = Sentence(self.text, start, end, self.triggers)
        return self._sentences[start, end]

    def _before(self, sentence: Sentence) -> Sentence | None:
        """The sentence before one, on the same line."""
        start = sentence.start
        return self.clause(start - 1, start) if start and self.text[start - 1] != "\n" else None

    def _field(self, offset: int) -> Field | None:
        after = bisect_right(self._fields, offset, key=lambda each: each.start)
        return self._fields[after - 1] if after and offset < self._fields[after - 1].end else None

    def _given(self, place: Place, offset: int) -> Found:
        """What the heading and the lead-ins over a place say of all under them."""
        given: Found = {}
        if place.kind in (*ASSERTED, *CHANGES) and offset >= place.body:
            given[place.kind] = Cue.outside(f'the section "{place.title}"')
        for start, end in place.leads:
            lead = self._sentence(max(start, self.sentence(max(start, end - 1))[0]), end)
            words = " ".join(self.text[max(lead.start, end - 60) : end].split())
            given |= dict.fromkeys(
                Forward(lead, {}).at(len(lead.tokens)), Cue.outside(f'the lead-in "{words}"')
            )
        return given

    def _dated(self, sentence: Sentence, opening: int, end: int) -> Found:
        """A year or an age puts a finding in the history, unless it is only that of the diagnosis."""
        date = _DATED.match(self.text, end)
        is_onset = date and "diagnosed" in sentence.tokens[max(opening - 4, 0) : opening]
        return {"history": Cue.outside(f'"{date["when"]}"')} if date and not is_onset else {}

    def _in_cells(self, place: Place, end: int) -> Found:
        """The triggers that fill other cells of a table's row: "warfarin | 5 mg | stopped"."""
        found: Found = {}
        row = self.text[max(place.start, end - _LONGEST_ROW) : end + _LONGEST_ROW].partition("\n")[0]
        for cell in re.split(r"[|\t]", row) if "|" in row or "\t" in row else ():
            words = tokens_of(cell)
            for _, _, trigger in self.triggers.among(words) if len(words) <= 2 else ():
                kinds = {*trigger.forward, *trigger.backward}.intersection([*ASSERTED, *CHANGES]) - {
                    "negated"
                }
                found |= dict.fromkeys(sorted(kinds), Cue.outside(f'"{cell.strip()}"'))
        return found


def _holds(kind: str, cue: Cue, place: Place) -> bool:
    """Whether a trigger keeps its usual meaning in a section."""
    if place.kind != "assessment":
        return True
    if cue.words == "resolved":  # what a stay treated is among its diagnoses (guidelines, III)
        return not _FINAL.search(place.title or "")
    # "Hip fracture s/p repair" is what is being treated.
    return kind != "history" or "status" not in cue.trigger.forward


def _asserted(reasons: dict[str, str]) -> Assertion:
    is_past = "stopped" in reasons or any(kind in reasons for kind in EARLIER)
    said = {_WORDING.get(kind, kind): why for kind, why in reasons.items() if kind not in _UNSAID}
    return Assertion(
        negated="negated" in reasons,
        uncertain="uncertain" in reasons,
        temporality="hypothetical" if "hypothetical" in reasons else "past" if is_past else "current",
        experiencer="other" if any(kind in reasons for kind in PERSONS) else "patient",
        reason="; ".join(f"{kind} by {why}" for kind, why in sorted(said.items())) or None,
        kinds=frozenset(reasons),
    )
