"""The speller: which words look like a word, and how two words that look alike differ."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

from rapidfuzz.distance import OSA, JaroWinkler, Postfix, Prefix
from rapidfuzz.process import extract

_LOOK_ALIKES, _LONGEST_ENDING = 8, 5
_NOUNS, ADJECTIVES = (
    ("ing", "er", "ion", "ist", "ry", "py", "osis", "itis"),
    ("ed", "ic", "al", "ive", "ous", "ory", "ary"),
)
_INFLECTIONS = frozenset(["", "e", "d", "ed", "ing", "ly"])


def is_spelled(stem: str) -> bool:
    """Whether a stem is a word that can be misspelled, and no number or few letters."""
    return 4 <= len(stem) <= 40 and stem[-1] > "9"


def trigrams(word: str) -> list[str]:
    """Every three letters in a row, with a blank at each end of the word."""
    padded = f" {word} "
    return [padded[place : place + 3] for place in range(len(word))]


def look_alikes(word: str, words: Sequence[str]) -> list[str]:
    """The few of some words, which may have repeats, that are spelled most like a word, nearest first."""
    near = extract(word, words, scorer=JaroWinkler.similarity, score_cutoff=0.8, limit=None)
    shortest, longest = len(word) * 2 // 3 - 1, len(word) * 4 // 3 + 2
    ranked = sorted({(-score, other) for other, score, _ in near if shortest <= len(other) <= longest})
    return [other for _, other in ranked if other != word][:_LOOK_ALIKES]


def other_endings(word: str, words: Sequence[str]) -> list[str]:
    """The few of some words that differ from a word only in a short ending."""
    near = extract(
        word,
        words,
        scorer=Prefix.similarity,
        score_cutoff=max(len(word) - _LONGEST_ENDING, 4),
        limit=_LOOK_ALIKES,
    )
    return [
        other
        for other, start, _ in near
        if other != word and len(other) - start <= min(_LONGEST_ENDING, start)
    ]


def turned(text: str) -> list[str]:
    """A text with each two neighbouring characters turned round, but for its first and for digits."""
    return [
        text[:place] + other + one + text[place + 2 :]
        for place, (one, other) in enumerate(pairwise(text[1:]), 1)
        if one != other and not (one.isdigit() or other.isdigit())
    ]


def shared_ends(one: str, other: str) -> tuple[int, int]:
    """How many letters two words share at their start, and at their end."""
    return Prefix.similarity(one, other), Postfix.similarity(one, other)


def shared_start(texts: Sequence[str]) -> str:
    """What some texts all start with."""
    first, last = min(texts, default=""), max(texts, default="")
    return first[: Prefix.similarity(first, last)]


def overlap(one: str, other: str) -> float:
    """The share of their trigrams that two words have in common."""
    return 2 * len(set(trigrams(one)).intersection(trigrams(other))) / (len(one) + len(other))


def is_inflection(one: str, other: str, start: int) -> bool:
    """Whether two words that share `start` letters differ as "dilate", "dilated" and "dilating" do."""
    return (
        start >= 4
        and _INFLECTIONS.issuperset([one[start:], other[start:]])
        and abs(len(one) - len(other)) + ("d" in (one[-1], other[-1])) > 1
    )


def is_other_noun(written: str, other: str) -> bool:
    """Whether a word and another stem of its root name different things: a tool, deed, field or disease."""
    if written.endswith(ADJECTIVES) or other.endswith("ed"):
        return False
    one = written.removesuffix("s")
    return written.endswith("ics") or any(one.endswith(each) != other.endswith(each) for each in _NOUNS)


def mistake(typed: str, meant: str, start: int) -> Literal["slip", "typo"] | None:
    """How one stroke of the keys could have made a word of another that shares `start` letters with it.

    Two letters turned round, or one doubled, is a slip: that hardly ever makes another word. One letter more,
    less or wrong is a typo. Another first or last letter, or another in a short word, mostly is another word.
    """
    if not start or len(typed) < 5 or OSA.distance(typed, meant, score_cutoff=1) != 1:
        return None
    if len(typed) != len(meant):
        longer = max(typed, meant, key=len)
        if longer[start] == longer[start - 1]:
            return "slip"
        return None if start == len(meant) else "typo"
    if typed[start + 1 :] != meant[start + 1 :]:
        return "slip"
    return "typo" if len(typed) >= 7 and start + 1 < len(typed) else None


def one_stroke_away(word: str, words: Sequence[str]) -> list[str]:
    """Those of some words that a word may be a slip or a typo for."""
    near = extract(word, words, scorer=OSA.distance, score_cutoff=1, limit=None)
    return [each for each, _, _ in near if mistake(word, each, Prefix.similarity(word, each))]


def meant_by(word: str, words: Sequence[str]) -> str | None:
    """The one of some words that a word is clipped from or, failing that, mistyped for.

    A word and its longer forms count as one. None if there are several, or none.
    """
    near = [each for each in words if each.startswith(word)] or one_stroke_away(word, words)
    return min(near) if near and max(near).startswith(min(near)) else None
