"""Which triggers of a sentence reach a mention (ConText: Harkema et al. 2009)."""

import re
from collections.abc import Callable, Iterable

from cterm.text import persons
from cterm.text.clauses import (
    AUXILIARIES,
    DETERMINERS,
    NONE,
    OBLIQUE,
    OWNERS,
    PREPOSITIONS,
    PRONOUNS,
    SIGNS,
    Cue,
    Found,
    Sentence,
)
from cterm.text.triggers import ASSERTED, CHANGES, EARLIER, FARTHEST, PERSONS

# After a comma, these open a new statement: "no fever, some cough".
_AFFIRMING = frozenset(
    ["has", "is", "was", "with", "some", "mild", "occasional", "social", "drinks", "smokes"]
)
_BEFORE_GRANTED = PREPOSITIONS | {"and", "if"}
_CONDITIONS = ("if", "unless", "should")
_BEFORE_ORDER = frozenset([",", ":", "-", "so", "then"])
# These may as well open a finding: "denies fever, increased thirst".
_NO_VERBS = (
    "new",
    "increased",
    "decreased",
    "reduced",
    "lower",
    "raised",
    "change",
    "double",
    "off",
    "on",
    "home",
)
# A trigger before one of these spoke of the drug before it: "metoprolol, hold for bradycardia".
_AFTER_OBJECT = (",", ";", ")", "for", "if", "when")
_ONSET = frozenset(["began", "started", "starting", "onset", "since", "developed", "noticed", "appeared"])
_DURATION = re.compile(r"\d{1,2}[dwh]?")
# The kinds that have a scope. The others only shape the scopes of these.
_SCOPED = frozenset([*ASSERTED, *CHANGES, "assessed", "concluded", "confirmed", "weighed", "tolerated"])
_CLOSING = (SIGNS | PREPOSITIONS | {"", "today", "and", "but", "as"}) - {":", "for", "of", "to"}
_FARTHEST_BACK = 12


class Forward:
    """Reads a sentence from the left. It stands under `given`, and `previous` gives the one before it."""

    def __init__(
        self, sentence: Sentence, given: Found, previous: Callable[[], Sentence | None] = lambda: None
    ) -> None:
        self._sentence, self._given, self._previous = sentence, given, previous
        self._found, self._has_teller = dict(given), False

    def at(self, opening: int) -> Found:
        """What reaches the token `opening`."""
        sentence = self._sentence
        for cue in sentence.cues_in(opening - FARTHEST, opening):
            if cue.stop > opening:
                break
            if cue.trigger is NONE:
                self._at_sign(cue)
                continue
            self._end_by(cue)
            is_label = cue.first == 0 and sentence.token(cue.stop) == ":"
            for kind, reach in cue.trigger.forward.items():
                if (is_label or opening - cue.stop < reach) and self._reaches(kind, cue, opening):
                    self._add("negated" if kind == "not" else kind, cue)
        for place in range(max(opening - 2, 1), opening):  # "about his asthma" takes it for granted
            if sentence.tokens[place] in OWNERS and sentence.tokens[place - 1] in _BEFORE_GRANTED:
                is_feared = "hypothetical" in self._found and self._found["hypothetical"].stop == place
                self._end(
                    [
                        "negated",
                        "uncertain",
                        *["hypothetical"] * (is_feared and sentence.tokens[place] != "your"),
                    ]
                )
        return self._found

    def _end(self, kinds: Iterable[str]) -> None:
        """End some scopes. What a heading gives goes on."""
        for kind in kinds:
            if kind in self._given:
                self._found[kind] = self._given[kind]
            else:
                self._found.pop(kind, None)

    def _follows(self, kind: str, cue: Cue, within: int) -> bool:
        return kind in self._found and cue.first - self._found[kind].stop < within

    def _end_by(self, cue: Cue) -> None:
        found, kinds = self._found, cue.trigger.forward
        for kind in persons.tellers(found, cue) if "tells" in kinds else ():
            del found[kind]
            self._has_teller = True
        # A verb's "not" goes on through "believe the patient", "showed" and "due to".
        is_carried = self._follows("negated", cue, 4) and "not" in found["negated"].trigger.forward
        if cue.words == "which" and self._sentence.token(cue.first - 1) == ",":
            self._end(PERSONS)
        if "patient" in kinds:
            self._end(PERSONS if is_carried else (*PERSONS, "negated"))
        if not kinds.keys().isdisjoint(CHANGES) and cue.words not in _NO_VERBS:
            self._end(["allergy"])
            if self._sentence.token(cue.first - 1) in _BEFORE_ORDER:
                self._end(["negated", "uncertain", "weighed"])  # "no angina, hold clopidogrel"
        if "now" in kinds:
            for kind in EARLIER:
                found.pop(kind, None)
            self._end([] if self._follows("negated", cue, 3) or cue.words == "new" else ["negated"])
        is_carried = (is_carried and ("carries" in kinds or " " in cue.words)) or self._follows(
            "uncertain", cue, 1
        )
        if "end" in kinds and not is_carried:
            is_conditional = "hypothetical" in found and found["hypothetical"].words.startswith(_CONDITIONS)
            self._end(found.keys() - {*PERSONS, *["hypothetical"] * is_conditional})

    def _at_sign(self, cue: Cue) -> None:
        sentence, found = self._sentence, self._found
        if cue.words == "," and "status" in found and found["status"].first >= 0:
            found["history"] = found.pop("status")  # in "s/p CABG, gout", nothing was done to the gout
        if cue.words in PRONOUNS:
            person = self._antecedent(cue)
            is_new_clause = sentence.token(cue.first - 1) in (",", "and", "so", "as")
            self._end(found.keys() - {"hypothetical"} if is_new_clause else PERSONS)
            found |= {kind: each._replace(first=cue.first, stop=cue.stop) for kind, each in person.items()}
        elif cue.words == ";":  # a label speaks for its whole line
            self._end([kind for kind, each in found.items() if sentence.token(each.stop) != ":"])
        elif cue.words == ")":
            opened = [
                each.first for each in sentence.cues_in(cue.first - FARTHEST, cue.first) if each.words == "("
            ]
            self._end([kind for kind, each in found.items() if opened and each.first > opened[-1]])
        elif "negated" in found and self._ends_denial(
            cue, sentence.tokens[found["negated"].stop : cue.first]
        ):
            self._end(["negated"])

    def _ends_denial(self, sign: Cue, between: tuple[str, ...]) -> bool:
        sentence = self._sentence
        if sign.words == ",":
            return sentence.token(sign.stop) in _AFFIRMING
        if sign.words == ":":  # another field's label, and not "denies the following:"
            is_label = bool(between) and between[-1] not in ("following", "including", "of", "for")
            return is_label and ("," in between or sentence.text[sentence.starts[sign.first - 1]].isupper())
        return sign.words in OBLIQUE or (sign.words != "(" and bool(between))

    def _antecedent(self, pronoun: Cue) -> Found:
        verb = self._sentence.token(pronoun.stop)
        if pronoun.first == 0 and (earlier := self._previous()):
            return persons.meant_by(pronoun.words, verb, earlier, len(earlier.tokens))
        return persons.meant_by(pronoun.words, verb, self._sentence, pronoun.first)

    def _reaches(self, kind: str, cue: Cue, opening: int) -> bool:
        sentence = self._sentence
        if kind in PERSONS:  # the son of a mother who tells is the patient
            return not (self._has_teller and cue.words in ("son", "daughter")) and persons.is_subject(
                sentence, cue
            )
        if cue.words == "should":  # only as it opens a condition
            return sentence.token(cue.first - 1) in ("", ",", ";", "and", "but")
        if kind == "not":
            return self._is_denial(cue, opening)
        if kind == "history":  # "3/7 hx of" tells how long the present complaint has lasted
            is_heading = cue.words in ("history", "hx") and sentence.token(cue.stop) == ":"
            return not is_heading and not _DURATION.fullmatch(sentence.token(cue.first - 1))
        if kind == "allergy" and sentence.token(cue.stop) in (*_AFTER_OBJECT, "(", "so"):
            return False
        if kind in CHANGES and sentence.token(cue.stop) in _AFTER_OBJECT:
            return False
        if kind in ("stopped", "held", "changed", "tolerated") or cue.words == "deny":  # "do not stop"
            return not sentence.has("not", cue.first - 2, cue.first)
        return kind in _SCOPED

    def _is_denial(self, cue: Cue, opening: int) -> bool:
        """A verb's "not" denies a mention that follows at once, or through a verb such as "have"."""
        sentence, place = self._sentence, cue.stop
        while place < opening and sentence.tokens[place] in AUXILIARIES:
            place += 1
        if place >= opening or (opening - place < 6 and sentence.tokens[opening - 1] in ("or", "nor")):
            return True
        for verb in sentence.cues_in(place, place + 1):
            if "carries" in verb.trigger.forward:
                # Neither "has not seen her doctor" nor "did not get to sleep" denies what comes later.
                is_other = sentence.token(verb.stop) in (*OWNERS, "to") and verb.stop + 1 < opening
                return not is_other or sentence.token(verb.stop + 1) in ("have", "be")
        return False

    def _add(self, kind: str, cue: Cue) -> None:
        """A drug has one change, and a clause one subject. The "taking" of "stop taking" is no change."""
        for rival in CHANGES if kind in CHANGES else PERSONS if kind in PERSONS else ():
            if rival in self._found:
                if kind == "taken" and (self._follows(rival, cue, 2) or cue.words in ("on", "home")):
                    return
                del self._found[rival]
        self._found[kind] = cue


def backward(sentence: Sentence, closing: int) -> Found:
    """What reaches from the right a mention that ends before the token `closing`."""
    found: Found = {}
    is_listed = False
    for cue in sentence.cues_in(closing, closing + _FARTHEST_BACK):
        kinds, distance = cue.trigger.backward, cue.first - closing
        if cue.trigger is NONE:
            if cue.words in SIGNS - {";", ")"} and cue.stop - closing < 3 and (tag := _tag(sentence, cue)):
                return tag | found
            if cue.words != ",":
                break
            is_listed = True
            continue
        is_listed &= cue.words != "which"
        if cue.words == "who" and sentence.has("now", cue.stop, cue.stop + 2):  # "with COPD who presents"
            found["history"] = cue._replace(words=f"who {sentence.token(cue.stop)}")
        if "end" in kinds and cue.words not in ("which", "continue"):
            break
        if (person := persons.person_of(cue)) and sentence.before_determiners(cue.first) == "in":
            found.setdefault(person, cue)
        # Only a plural verb speaks of a whole list.
        is_plural = not {"are", "were", "have", "all", "both"}.isdisjoint(
            sentence.tokens[max(cue.first - 2, closing) : cue.first]
        )
        for kind, reach in kinds.items() if is_plural or not is_listed else ():
            if (
                kind in _SCOPED
                and distance < reach * (1 + is_plural)
                and _closes(sentence, cue, kind, distance)
            ):
                # What "began two months ago" goes on.
                has_onset = kind == "history" and not _ONSET.isdisjoint(sentence.tokens[closing : cue.first])
                found.setdefault("earlier" if has_onset else kind, cue)
        if not kinds and not _SCOPED.isdisjoint(cue.trigger.forward.keys() - {*CHANGES}):
            break
    return found


def _tag(sentence: Sentence, sign: Cue) -> Found:
    """A trigger that stands alone after a comma, a dash or a bracket: "gout (hx)", "stroke, history of"."""
    place = sign.stop
    while sentence.token(place) in DETERMINERS | {"now", "since", "as", "in"}:
        if any(not _SCOPED.isdisjoint(each.trigger.backward) for each in sentence.cues_in(place, place + 1)):
            break
        place += 1
    for cue in sentence.cues_in(place, place + 1):
        following, is_person = sentence.token(cue.stop), persons.person_of(cue)
        if "status" in cue.trigger.forward:  # "colon cancer, s/p resection"
            return {"history": cue}
        is_alone = following in ("", ",", ";", ")", "episode", "history") or (
            following == "(" and not is_person
        )
        is_alone |= sign.words == ":" and "past" in cue.trigger.backward  # "tobacco: quit smoking"
        is_dated = following[:1].isdigit() or following in _CLOSING or following in ("age", "for")
        if is_alone or (is_dated and (cue.trigger.backward or (is_person and sign.words != ","))):
            kinds = _SCOPED.intersection(cue.trigger.backward) or cue.trigger.forward.keys() - {"allergy"}
            return dict.fromkeys(sorted(_SCOPED.intersection(kinds)), cue)
    return {}


def _closes(sentence: Sentence, cue: Cue, kind: str, distance: int) -> bool:
    """Whether a trigger is done with its phrase. Otherwise it speaks of what follows it."""
    if sentence.has(kind, cue.first + 1, cue.stop):  # "was ruled out for"
        return False
    if sentence.has("not", cue.first - 2, cue.first) or sentence.token(cue.first - 1) in ("on", "by"):
        # Neither "has not resolved" nor "on history".
        return False
    if kind in CHANGES:
        return sentence.token(cue.first - 1) not in ("and", "then", "or")
    if cue.stop - cue.first > 1 or kind in ("hypothetical", "allergy") or cue.words in ("vs", "versus"):
        return True
    return distance < 3 and sentence.token(cue.stop) in _CLOSING
