"""A sentence as tokens and triggers, and the closed classes of words by which its clauses are told."""

from bisect import bisect_left
from typing import NamedTuple

from cterm.text.triggers import TOKEN, Trigger, Triggers


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


SIGNS = _words("; : , ( ) - – —")
PRONOUNS = _words("she he")
OWNERS = _words("his her their my your patient's pt's")
DETERMINERS = OWNERS | _words(
    "a an the one two three 1 2 3 both several other own older younger oldest youngest late maternal "
    "paternal biological half step great best new ex"
)
AUXILIARIES = _words(
    "be been being yet really ever recently currently previously actively any a an the very even"
)
PREPOSITIONS = _words("in on at by for from with since after until during due of to about")
# After these, a denial has done its work: "no driving since the seizure".
OBLIQUE = _words("about since after following until")
# A phrase that has one of these is a clause.
CLAUSE_WORDS = _words(
    "is are was were be been has have had will would should can may do does did he she they we i it this "
    "that his her patient pt who which"
)
# The trigger of a sign, a pronoun or an oblique preposition, which gives no kind.
NONE = Trigger({}, {})


class Cue(NamedTuple):
    """A trigger at some tokens of a sentence. One from outside has negative places, and says from where."""

    first: int
    stop: int
    words: str
    trigger: Trigger = NONE

    @classmethod
    def outside(cls, where: str) -> "Cue":
        """One that a heading, a lead-in or a table's cell gives."""
        return cls(-1_000, -1_000, where)

    @property
    def reason(self) -> str:
        """It, as evidence."""
        return self.words if self.first < 0 else f'"{self.words}"'


Found = dict[str, Cue]  # by kind


class Sentence:
    """The tokens and triggers of text[start:end]."""

    def __init__(self, text: str, start: int, end: int, triggers: Triggers) -> None:
        found = list(TOKEN.finditer(text, start, end))
        self.text, self.start, self.starts = text, start, [each.start() for each in found]
        self.tokens = tokens = tuple([each[0].lower().replace("’", "'") for each in found])
        cues = {
            first: Cue(first, stop, " ".join(tokens[first:stop]), trigger)
            for first, stop, trigger in triggers.among(tokens)
        }
        for place, token in enumerate(tokens):
            if token in SIGNS or token in PRONOUNS or (token in OBLIQUE and tokens[place - 1] != "the"):
                cues.setdefault(place, Cue(place, place + 1, token))
            elif token.endswith("'s") and (person := triggers.phrases.get((token[:-2],))) and person.pronoun:
                cues[place] = Cue(place, place + 1, token, person)
        self._firsts = sorted(cues)
        self._cues = [cues[first] for first in self._firsts]

    def at(self, offset: int) -> int:
        """The first token that starts at or after an offset."""
        return bisect_left(self.starts, offset)

    def token(self, place: int) -> str:
        """A token, or nothing outside the sentence."""
        return self.tokens[place] if 0 <= place < len(self.tokens) else ""

    def cues_in(self, first: int, stop: int) -> list[Cue]:
        """Those that start among some tokens."""
        return self._cues[bisect_left(self._firsts, first) : bisect_left(self._firsts, stop)]

    def has(self, kind: str, first: int, stop: int) -> bool:
        """Whether a forward trigger of a kind starts among some tokens."""
        return any(kind in each.trigger.forward for each in self.cues_in(first, stop))

    def before_determiners(self, place: int) -> str:
        """The word before a noun's determiners."""
        while self.token(place - 1) in DETERMINERS:
            place -= 1
        return self.token(place - 1)
