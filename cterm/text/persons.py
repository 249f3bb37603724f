"""Whose finding it is: another person counts as a clause's subject, and not for telling or coming along."""

import re

from cterm.text.clauses import PREPOSITIONS, SIGNS, Cue, Found, Sentence
from cterm.text.triggers import FARTHEST, PERSONS

_BEFORE_SUBJECT = SIGNS | {
    "",
    "and",
    "or",
    "but",
    "that",
    "because",
    "as",
    "since",
    "when",
    "has",
    "had",
    "have",
    "also",
}
_AFTER_SUBJECT = ("with", "has", "had", "died", ":")
_SEX = re.compile(
    r"(?i)(?:old|\dy/?o?|y/?o|y\.o\.) ?(?:\w+ )??(?:(male|man|boy|gentleman|m)|female|woman|girl|lady|f)\b"
)
_DIED = frozenset(["died", "deceased", "passed"])
_PRONOUN_OF = {"he": "he", "his": "he", "him": "he", "she": "she", "her": "she"}


def person_of(cue: Cue) -> str | None:
    """`family` or `other`, if a trigger names a person."""
    return next((kind for kind in PERSONS if kind in cue.trigger.forward), None)


def is_subject(sentence: Sentence, person: Cue) -> bool:
    """Whether what follows is said of a person."""
    following = sentence.tokens[person.stop : person.stop + 2]
    if _is_family(person) or person.words.endswith("'s"):
        return True
    if "who" in following or sentence.token(person.stop) in _AFTER_SUBJECT:
        return True
    word = sentence.before_determiners(person.first)
    for earlier in reversed(sentence.cues_in(person.first - 5, person.first)):
        if person_of(earlier) and word in ("and", "or", ","):
            return is_subject(sentence, earlier)
    return word in _BEFORE_SUBJECT or (
        word not in PREPOSITIONS and sentence.has("tells", person.first - 3, person.first)
    )


def tellers(found: Found, verb: Cue) -> list[str]:
    """The kinds of the persons who stand before a verb such as "reports", and so only tell."""
    near = [kind for kind in PERSONS if kind in found and 0 <= verb.first - found[kind].stop < 4]
    return [kind for kind in near if not _is_family(found[kind])]


def meant_by(pronoun: str, verb: str, earlier: Sentence, stop: int) -> Found:
    """The person before the token `stop` whom "she" or "he" is: one of the other sex, or one who died."""
    for person in reversed(earlier.cues_in(stop - FARTHEST, stop)):
        if person.trigger.pronoun == pronoun and (kind := person_of(person)):
            before, after = (
                earlier.tokens[max(person.first - 6, 0) : person.first],
                earlier.tokens[person.stop : stop],
            )
            patient = next((_PRONOUN_OF[each] for each in before if each in _PRONOUN_OF), "") or _pronoun_of(
                earlier.text
            )
            has_died = verb in ("had", "was", "died") and not _DIED.isdisjoint(after)
            return {kind: person} if has_died or patient not in (pronoun, "") else {}
    return {}


def _pronoun_of(text: str) -> str:
    """The patient's, if a note's opening tells the sex."""
    found = _SEX.search(text, 0, 1_000)
    return "" if not found else "he" if found[1] else "she"


def _is_family(person: Cue) -> bool:
    """Whether a trigger names the family as a whole, which tells nothing and comes along nowhere."""
    return person.words.removesuffix(" of").endswith(("history", "hx", "fh", "fhx", "family"))
