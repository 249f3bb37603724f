"""Which triggers of a sentence reach a mention (ConText: Harkema et al. 2009), and whose clause it is in."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cterm.text.triggers import ASSERTED, CHANGES, EARLIER, FARTHEST, PERSONS, TOKEN, Trigger, Triggers

_SIGNS = frozenset([";", ":", ",", "(", ")", "-", "–", "—"])
_OWNERS = frozenset(["his", "her", "their", "my", "your", "patient's"])
_DETERMINERS = _OWNERS | frozenset(
    "a an the one two three both several other own older younger oldest youngest late maternal paternal "
    "biological half step great best new ex s pt's 1 2 3".split()
)
_BEFORE_SUBJECT = _SIGNS | frozenset(
    "and or but that because as since when has had have also however".split()
)
_AUXILIARIES = frozenset(
    "be been being yet really ever recently currently previously actively any a an the very too even".split()
)
_PREPOSITIONS = frozenset("in on at by for from with since after until today and but as during due".split())
# After these, a denial has done its work: "no driving since the seizure".
_OBLIQUE = frozenset(["about", "since", "after", "following", "until"])
# After a comma, these open a new statement: "no fever, some cough".
_AFFIRMING = frozenset(
    ["has", "is", "was", "with", "some", "mild", "occasional", "social", "drinks", "smokes"]
)
_CONDITIONS = ("if", "unless", "should")
_DURATION = re.compile(r"\d{1,2}[dwh]?")
_BOUNDED = frozenset([*ASSERTED, *CHANGES, "assessed"])
_SIGN = Trigger({}, {})


class Cue(NamedTuple):
    """A trigger, or a sign or a pronoun, at some tokens of a sentence."""

    first: int
    stop: int
    words: str
    trigger: Trigger


Found = dict[str, Cue]  # by kind
# Given a pronoun and the person of its own sentence, if any: the person whom it stands for.
Antecedent = Callable[["Sentence", Cue, Found], Found]


class Sentence:
    """The tokens and triggers of text[start:end]."""

    def __init__(self, text: str, start: int, end: int, triggers: Triggers) -> None:
        found = list(TOKEN.finditer(text, start, end))
        self.start, self.starts = start, [each.start() for each in found]
        self.tokens = tokens = tuple([each[0].lower().replace("’", "'") for each in found])
        self._text = text
        cues = {
            first: Cue(first, stop, " ".join(tokens[first:stop]), trigger)
            for first, stop, trigger in triggers.among(tokens)
        }
        for place, token in enumerate(tokens):
            if (
                token in _SIGNS
                or token in ("she", "he")
                or (token in _OBLIQUE and tokens[place - 1] != "the")
            ):
                cues.setdefault(place, Cue(place, place + 1, token, _SIGN))
            elif token.endswith("'s") and (person := triggers.phrases.get((token[:-2],))) and person.pronoun:
                cues[place] = Cue(place, place + 1, token, person)
        self.cues = sorted(cues.values())
        self._firsts = sorted(cues)

    def at(self, offset: int) -> int:
        """The first token that starts at or after an offset."""
        return bisect_left(self.starts, offset)

    def token(self, place: int) -> str:
        """A token, or nothing outside the sentence."""
        return self.tokens[place] if 0 <= place < len(self.tokens) else ""

    def cues_in(self, first: int, stop: int) -> list[Cue]:
        """Those that start among some tokens."""
        return self.cues[bisect_left(self._firsts, first) : bisect_right(self._firsts, stop - 1)]

    def before(self, opening: int, given: Found, antecedent: Antecedent) -> Found:
        """What reaches the token `opening` from the left. `given` is what the sentence stands under."""
        found, teller = dict(given), False
        for cue in self.cues_in(opening - FARTHEST, opening):
            if cue.stop > opening:
                break
            kinds = cue.trigger.forward
            if cue.trigger is _SIGN:
                self._at_sign(cue, found, given, antecedent)
                continue
            if "tells" in kinds and _drop_near(found, cue):
                teller = True
            is_carried = "negated" in found and "not" in found["negated"].trigger.forward
            is_carried = is_carried and cue.first - found["negated"].stop < 4
            if "patient" in kinds:
                _end(found, given, PERSONS if is_carried else (*PERSONS, "negated"))
            if "now" in kinds:
                is_denied = "negated" in found and cue.first - found["negated"].stop < 3
                _end(found, {}, EARLIER)
                _end(found, given, [] if is_denied or cue.words == "new" else ["negated"])
            # Neither "never showed" nor "likely due to" is an end.
            is_held = "uncertain" in found and found["uncertain"].stop == cue.first
            if "end" in kinds and not (is_held or (is_carried and ("carries" in kinds or " " in cue.words))):
                is_conditional = "hypothetical" in found and found["hypothetical"].words.startswith(
                    _CONDITIONS
                )
                _end(found, given, found.keys() - {*PERSONS, "hypothetical" if is_conditional else ""})
            for kind, reach in kinds.items():
                if opening - cue.stop < reach and self._reaches(kind, cue, opening, teller):
                    _add(found, "negated" if kind == "not" else kind, cue)
        if self.token(opening - 1) in _OWNERS and self.token(opening - 2) in _PREPOSITIONS | {"of", "to"}:
            _end(found, given, ["negated", "uncertain"])  # "his asthma" exists
        return found

    def after(self, closing: int) -> Found:
        """What reaches from the right a mention that ends before the token `closing`."""
        found: Found = {}
        is_listed = False
        for cue in self.cues_in(closing, closing + 12):
            kinds, distance = cue.trigger.backward, cue.first - closing
            if cue.trigger is _SIGN:
                if cue.words in ";)" or cue.words in _OBLIQUE or cue.words in ("she", "he"):
                    break
                if cue.stop - closing < 3 and (tag := self._tag(cue)):
                    return tag | found
                if cue.words != ",":
                    break
                is_listed = True
                continue
            if cue.words == "who" and any(
                "now" in each.trigger.forward for each in self.cues_in(cue.stop, cue.stop + 2)
            ):
                found["history"] = cue._replace(
                    words=f"who {self.token(cue.stop)}"
                )  # "with COPD who presents"
            if "end" in kinds and cue.words not in ("which", "continue"):
                break
            is_plural = self.token(cue.first - 1) in ("are", "were", "all", "both") or (
                self.token(cue.first - 2) in ("are", "were", "have")
            )
            if (person := _person(cue)) and self._determined(cue.first) == "in":
                found.setdefault(person, cue)
            for kind, reach in kinds.items() if is_plural or not is_listed else ():
                is_near = distance < reach * (1 + is_plural) and kind in _BOUNDED
                if is_near and self._closes(cue, kind, distance):
                    found.setdefault(kind, cue)
            if (
                not kinds
                and not _BOUNDED.isdisjoint(cue.trigger.forward)
                and "taken" not in cue.trigger.forward
            ):
                break
        return found

    def _at_sign(self, cue: Cue, found: Found, given: Found, antecedent: Antecedent) -> None:
        if cue.words in ("she", "he"):
            person = antecedent(self, cue, found)
            is_new_clause = self.token(cue.first - 1) in (",", "and", "so", "as")
            _end(found, given, found.keys() - {"hypothetical"} if is_new_clause else PERSONS)
            found |= {kind: each._replace(first=cue.first, stop=cue.stop) for kind, each in person.items()}
        elif cue.words == ";":
            _end(found, given, [kind for kind, each in found.items() if self.token(each.stop) != ":"])
        elif cue.words == ")":
            opened = [
                each.first for each in self.cues_in(cue.first - FARTHEST, cue.first) if each.words == "("
            ]
            _end(found, given, [kind for kind, each in found.items() if opened and each.first > opened[-1]])
        elif (denial := found.get("negated")) and denial is not given.get("negated"):
            between = self.tokens[denial.stop : cue.first]
            is_label = (
                cue.words == ":" and between and between[-1] not in ("following", "including", "of", "for")
            )
            is_label = is_label and ("," in between or self._text[self.starts[cue.first - 1]].isupper())
            is_new = cue.words == "," and self.token(cue.stop) in _AFFIRMING
            if is_label or is_new or cue.words in _OBLIQUE or (cue.words in "-–—" and between):
                del found["negated"]

    def _reaches(self, kind: str, cue: Cue, opening: int, teller: bool) -> bool:
        if kind in PERSONS:
            is_child = teller and cue.words in ("son", "daughter")
            return not is_child and self._is_subject(cue)
        if kind == "not":
            return self._is_denial(cue, opening)
        if kind == "history":  # "3/7 hx of" tells how long the present complaint has lasted
            is_heading = cue.words in ("history", "hx") and self.token(cue.stop) == ":"
            return not is_heading and not _DURATION.fullmatch(self.token(cue.first - 1))
        return kind in _BOUNDED

    def _is_denial(self, cue: Cue, opening: int) -> bool:
        """A verb's "not" denies a mention that follows at once, or through a verb such as "have"."""
        place = cue.stop
        while place < opening and self.tokens[place] in _AUXILIARIES:
            place += 1
        if place >= opening or (opening - place < 6 and self.tokens[opening - 1] in ("or", "nor")):
            return True
        for verb in self.cues_in(place, place + 1):
            if "carries" in verb.trigger.forward:
                # Neither "has not seen her doctor" nor "did not get to sleep" denies what comes later.
                is_other = self.token(verb.stop) in (*_OWNERS, "to") and verb.stop + 1 < opening
                return not is_other or self.token(verb.stop + 1) in ("have", "be")
        return False

    def _determined(self, place: int) -> str:
        """The word before a noun's determiners."""
        while self.token(place - 1) in _DETERMINERS:
            place -= 1
        return self.token(place - 1)

    def _is_subject(self, cue: Cue) -> bool:
        """Whether what follows is said of a person, who does not merely come along or live there."""
        if _is_history(cue) or cue.words.endswith("'s"):
            return True
        following = self.tokens[cue.stop : cue.stop + 2]
        if "who" in following or following[:1] in [("with",), ("has",), ("had",), ("died",), (":",)]:
            return True
        for earlier in reversed(self.cues_in(cue.first - 5, cue.first)):
            if _person(earlier) and self._determined(cue.first) in ("and", "or", ","):
                return self._is_subject(earlier)
        word = self._determined(cue.first)
        is_told = any("tells" in each.trigger.forward for each in self.cues_in(cue.first - 3, cue.first))
        return not word or word in _BEFORE_SUBJECT or (is_told and word not in _PREPOSITIONS | {"to"})

    def _tag(self, sign: Cue) -> Found:
        """A trigger that stands alone after a comma, a dash or a bracket: "gout (hx)", "stroke, history of"."""
        place = sign.stop
        while self.token(place) in _DETERMINERS or self.token(place) in ("now", "since", "as", "in"):
            if self.cues_in(place, place + 1) and not _BOUNDED.isdisjoint(
                self.cues_in(place, place + 1)[0].trigger.backward
            ):
                break
            place += 1
        for cue in self.cues_in(place, place + 1):
            following = self.token(cue.stop)
            is_alone = following in ("", ",", ";", ")") or (following == "(" and not _person(cue))
            is_dated = following[:1].isdigit() or following in _PREPOSITIONS or following == "age"
            if "status" in cue.trigger.forward:  # "colon cancer, s/p resection"
                return {"history": cue}
            if is_alone or (is_dated and (cue.trigger.backward or (_person(cue) and sign.words != ","))):
                kinds = cue.trigger.backward.keys() | (cue.trigger.forward.keys() - {"allergy"})
                return dict.fromkeys(sorted(_BOUNDED.intersection(kinds)), cue)
        return {}

    def _closes(self, cue: Cue, kind: str, distance: int) -> bool:
        """Whether a trigger is done with its phrase. Otherwise it speaks of what follows it."""
        following = self.token(cue.stop)
        overlapping = self.cues_in(cue.first + 1, cue.stop)
        if any(kind in each.trigger.forward for each in overlapping):
            return False
        if cue.stop - cue.first > 1 or kind in CHANGES or kind in ("hypothetical", "allergy"):
            is_passive = kind not in CHANGES or self.token(cue.first - 1) not in ("and", "then", "or")
            return is_passive
        is_closed = not following or following in _SIGNS - {":"} or following in _PREPOSITIONS - {"for"}
        return cue.words in ("vs", "versus") or (is_closed and distance < 3)


def _person(cue: Cue) -> str | None:
    return next((kind for kind in PERSONS if kind in cue.trigger.forward), None)


def _is_history(person: Cue) -> bool:
    """Whether a trigger names the family as a whole, which tells nothing and comes along nowhere."""
    return person.words.removesuffix(" of").endswith(("history", "hx", "fh", "fhx", "family"))


def _add(found: Found, kind: str, cue: Cue) -> None:
    """A drug has one change, and a clause one subject. The "taking" of "stop taking" is no change."""
    rivals = CHANGES if kind in CHANGES else PERSONS if kind in PERSONS else ()
    for rival in rivals:
        if rival in found:
            if kind == "taken" and (cue.first - found[rival].stop < 2 or cue.words in ("on", "home")):
                return
            del found[rival]
    found[kind] = cue


def _drop_near(found: Found, verb: Cue) -> bool:
    """The person before "reports" only tells."""
    near = [kind for kind in PERSONS if kind in found and 0 <= verb.first - found[kind].stop < 4]
    near = [kind for kind in near if not _is_history(found[kind])]
    for kind in near:
        del found[kind]
    return bool(near)


def _end(found: Found, given: Found, kinds: Iterable[str]) -> None:
    """End the scopes of some kinds. What a heading gives goes on."""
    for kind in kinds:
        if kind in given:
            found[kind] = given[kind]
        else:
            found.pop(kind, None)
