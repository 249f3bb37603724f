"""Take a diagnosis, or a title of ICD-10-CM, apart: what it says, what it denies and what it leaves open."""

import re
from functools import lru_cache
from typing import NamedTuple

from cterm.normalize.parts.word_lists import Words, word_lists
from cterm.text.tokens import fold_units

_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")
_DENIED = re.compile(
    r"\b(?:without|w/o|not (?!elsewhere|otherwise|specified|stated))(.*?)"
    r"(?=,|\bwith\b|\bwithout\b|(?<=foreign body) of|$)"  # the site that follows is the wound's
)
_OPEN = re.compile(
    r"\bnot (?:elsewhere|otherwise|specified|stated)[^,]*|\bwith or without[^,]*|\bor unspecified\b[^,]*"
    r"|, (?:site |part |side |type )?unspecified[^,]*?(?=,|\bwith|$)"
)
_EITHER = re.compile(r"\b(\w+),? (?:and/or|and|or) (?:other |unspecified )?(\w+)")
_SHOWN = ("side", "acuity", "severity", "context", "encounter")


class Wording(NamedTuple):
    """The words of a title."""

    needed: tuple[frozenset[str], ...]  # a term must have one word of each
    defaults: frozenset[str]  # which the classification assumes, such as "primary"
    words: frozenset[str]  # all that it affirms
    denied: frozenset[str]
    is_open: bool  # it says "unspecified" or "without"

    def lacks(self, known: frozenset[str]) -> list[frozenset[str]]:
        """What it says that is not known."""
        return [either for either in self.needed if not either & known]


@lru_cache(maxsize=200_000)
def read_wording(title: str) -> Wording:
    """The parts of a title. In a title "and" means "and/or", except after "with"."""
    lists, text = word_lists("diagnoses"), fold_units(title)
    asides = " ".join(_BRACKETS.findall(text) + _OPEN.findall(text))
    text = _OPEN.sub(" ", _BRACKETS.sub(" ", text))
    denied = frozenset(lists.words(" ".join(_DENIED.findall(text)))) - lists.minor
    text = _DENIED.sub(" ", text)
    words = frozenset(lists.words(text)) - lists.minor or frozenset(lists.words(text))
    defaults = frozenset(
        word for word in words if any(each.attribute == "default" for each in lists.phrases([word]))
    )
    defaults = defaults if defaults != words else frozenset()
    pairs = [frozenset(lists.words(" ".join(pair))) & words for pair in _EITHER.findall(text)]
    pairs = pairs if " with " not in text or " or " in text else []
    needed = [
        *filter(None, pairs),
        *(frozenset([word]) for word in sorted(words.difference(defaults, *pairs))),
    ]
    is_open = bool(denied) or bool(re.search("unspecified|uncomplicated| nos$", title.lower()))
    optional = frozenset(lists.words(_DENIED.sub(" ", asides))) - lists.minor
    return Wording(tuple(needed), defaults, words | optional, denied - words, is_open)


class Term(NamedTuple):
    """The words of a diagnosis, as titles spell them."""

    words: Words
    denied: frozenset[str]
    values: dict[str, str]

    def attributes(self) -> dict[str, str]:
        """What a row shows of it."""
        return {name: self.values[name] for name in _SHOWN if name in self.values}


@lru_cache(maxsize=50_000)
def read_term(term: str) -> Term:
    """The parts of a diagnosis."""
    lists = word_lists("diagnoses")
    text = re.sub(r"\((?:finding|disorder|situation)\)", " ", fold_units(term))
    words, values = list(lists.words(_DENIED.sub(" ", text))), {}
    for each in reversed(list(lists.phrases(words))):
        # A letter that ends a term is a kind, as in "hepatitis b", and "previous" only counts in front.
        is_letter = (
            len(words[each.start]) == 1 and each.attribute == "side" and each.start == len(words) - 1 > 1
        )
        if is_letter or (each.attribute == "context" and not _is_context(each.value, each.start, text)):
            continue
        values[each.attribute] = each.value
        if each.attribute in _SHOWN:
            words[each.start : each.end] = lists.words(each.value)
    return Term(tuple(words), frozenset(lists.words(" ".join(_DENIED.findall(text)))), values)


def _is_context(value: str, start: int, text: str) -> bool:
    if value == "allergy":  # "allergic" names diseases too
        return not re.search(r"allergic (?!to)|seasonal", text) and " " in text.strip()
    return start == 0 or "history" in text
