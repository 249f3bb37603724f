"""Read a title, a line of the index or a term: the words that it requires, allows and denies."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import JaroWinkler

from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.text.words import FUNCTION_WORDS, fold, loosen, split_words, stem

# Marks a word that is denied, in a term and in a wording alike.
NOT = "!"

_BRACKETS = re.compile(r"\([^()]*\)|\[[^][]*\]")
_OPEN = re.compile(
    r"\bnot (?:elsewhere|otherwise) \w+|\bunspecified (?:(?:whether|as)\b[^,]*|behavior)"
    r"|\bwith or without[^,]*|\bwhether[^,]*|\w+ or unspecified(?= \w)|\bor unspecified\b[^,]*"
    r"|\bin (?:\w+ ){0,5}classified elsewhere|\bcause of diseases classified \w+"
)
_DENIED = re.compile(
    r"\b(?:without|not stated as|not|no|except|other than|excluding)\b(.*?)"
    r"(?=[,;]|\bwith\b|\bwithout\b|\bdue to\b|(?<=foreign body) of|$)"  # what follows is the wound's site
)
# This denial is what a code is for, so a term must have it too.
_UNDONE = re.compile(r"\bnot (?:carried out|done)\b")
_UNSAID = re.compile(r"\bnot (?:elsewhere|otherwise) \w+")
_PREFIX = re.compile(r"\b(non|pre|anti|sub|intra|extra|peri|un|co|re|post(?=-))[- ](?=[a-z]{4})")
_SNOMED_TAG = re.compile(r"\((?:finding|disorder|situation|event)\)")
_WEEKS = re.compile(r"\b([1-4]\d) ?(?:w ?\dd|wks?|w(?![ /]\w))\b")
_POSITIVE = re.compile(r"(?<=[a-z]{2}) ?(?:\+(?:ve)?|\(\+\))(?=$|[,;.])")
# Chapter 13 names a site by its bones, and what stands before the comma is no further choice.
_ONE_SITE = re.compile(r", (?=(?:unspecified )?(?:(?:ankle|hand|radius|tibia|pelvis) and |ankle, foot))")
_RANGE = re.compile(r"(\d) through (?:stage )?(\d)\b")
_CHOICE = re.compile(r"((?:\w+, )*\w+),? (?:and/or|or) (?:(?:other|unspecified|the|of|in|with) )*(\w+)")


class Wording(NamedTuple):
    """The words of a title, or of an entry of the index."""

    required: tuple[Stems, ...]  # a term needs one stem of each
    optional: frozenset[str]  # with those that it denies, each after NOT
    is_other: bool = False  # "other specified": for a term that says more
    is_open: bool = False  # "unspecified": for a term that says no more

    @property
    def stems(self) -> frozenset[str]:
        """All its words."""
        return self.optional.union(*self.required)

    def then(self, other: "Wording") -> "Wording":
        """With a subterm's words, which go before a modifier that says otherwise (guidelines, I.A.7)."""
        required = tuple(dict.fromkeys(self.required + other.required))
        affirmed = {NOT + each for stems in other.required for each in stems}
        attributes = word_lists().attributes
        settled = {attributes[each] for stems in other.required for each in stems if each in attributes}
        kept = frozenset(each for each in self.optional - affirmed if attributes.get(each) not in settled)
        return Wording(required, kept | other.optional, self.is_other or other.is_other, other.is_open)


def plain(text: str) -> str:
    """A text's loose key, in which a prefix is part of its word."""
    return loosen(_PREFIX.sub(r"\1", _UNDONE.sub("undone", fold(text))))


@cache
def _shorthand() -> re.Pattern[str]:
    """A letter is no side in "L4", "r/o" or "L-dopa"."""
    spellings = sorted(word_lists().written, key=len, reverse=True)
    listed = "|".join(each.replace(" ", "[ /-]") for each in spellings)
    return re.compile(rf"(?<![\w/'-])(?!\w(?:-|(?<!w)/(?![lt]\b|2)))({listed})\b")


def spelled_out(term: str) -> str:
    """A term's plain key, with its sides and links written in full."""
    written = word_lists().written
    key = _POSITIVE.sub(" positive", _WEEKS.sub(r"\1 weeks", fold(term)))
    key = _shorthand().sub(lambda found: written[re.sub("[/-]", " ", found[1])] + " ", key)
    return plain(_SNOMED_TAG.sub(" ", key))


@lru_cache(maxsize=50_000)
def numbered(text: str) -> dict[str, set[str]]:
    """The numbers of a text's types, stages and the like, which must not be taken for each other's."""
    stems, found = content(plain(text)), defaultdict(set)
    for one, other in pairwise(stems):
        if one in ("type", "stage", "grade") and other.isdigit():
            found[one].add(other)
        elif other in ("degree", "trimester") and one.isdigit():
            found[other].add(one)
    return dict(found)


def content(key: str) -> list[str]:
    """The stems of plain text, without the words that only link others."""
    links = word_lists().links
    stems = (stem(word) for word in split_words(key) if word not in FUNCTION_WORDS)
    return [each for each in stems if each not in links and each[-1].isalnum()]


def part_denials(key: str) -> list[str]:
    """What plain text affirms and what it denies, by turns."""
    return _DENIED.split(_UNSAID.sub(" ", key))


@lru_cache(maxsize=100_000)
def read_wording(text: str, modifiers: str = "", *, is_index: bool = False) -> Wording:
    """Words in brackets may be there or not. In the list, "and" means "and/or" unless it follows "with"."""
    key, asides = _ONE_SITE.sub(" of ", plain(text)), [plain(modifiers)]
    for pattern in _BRACKETS, _BRACKETS, _OPEN:
        asides += pattern.findall(key)
        key = pattern.sub(" ", key)
    parts = part_denials(key)
    affirmed, denied = " ".join(parts[::2]), " ".join(parts[1::2])
    if not (content(affirmed) or key.lstrip().startswith(("without", "not ", "except"))):
        affirmed, denied = key, ""
    before, link, after = f" {affirmed}".partition(" with ")
    affirmed = (before if is_index else before.replace(" and ", " or ")) + link + after
    affirmed = _RANGE.sub(
        lambda at: ", ".join(map(str, range(int(at[1]), int(at[2])))) + f" or {at[2]}", affirmed
    )
    choices = [content(" ".join(each)) for each in _CHOICE.findall(affirmed)]
    choices += _forms(affirmed) if is_index else []
    chosen = {each for stems in choices for each in stems}
    required: list[Stems] = [(each,) for each in content(affirmed) if each not in chosen]
    required += [tuple(dict.fromkeys(stems)) for stems in choices if stems]
    optional = {
        each
        for aside in asides
        for each in content(
            re.sub(r"\((?:without|condition|see)[^)]*|(?:whether|unspecified as).*", "", aside)
        )
    }
    optional |= {NOT + each for each in content(denied) if (each,) not in required}
    lower = text.lower()
    return Wording(
        tuple(dict.fromkeys(required)),
        frozenset(optional),
        bool(re.search(r"\bother\b(?! than)|(?<!not )\bspecified\b", lower)),
        bool(re.search(r"unspecified|uncomplicated|\bnos\b|not (?:specified|stated|otherwise)", lower)),
    )


def _forms(key: str) -> list[list[str]]:
    """The runs of one word's forms and synonyms, as in "Failure, failed"."""
    runs: list[list[str]] = []
    for part in map(content, key.split(",")) if "," in key else ():
        last = runs[-1][-1] if runs and runs[-1] else ""
        if part and _are_alike(last, part[0]):
            runs[-1].append(part[0])
            runs += [part[-1:]] if part[1:] else []
        else:
            runs.append(part[-1:])
    return [run for run in runs if len(run) > 1]


def _are_alike(one: str, other: str) -> bool:
    is_form = one[:1] == other[0] and JaroWinkler.similarity(one, other) >= 0.72
    chapters = word_lists().chapter_codes
    is_obstetric = chapters.get(one) == chapters.get(other) == ("O",)  # "puerperal, postpartum, childbirth"
    return is_form or is_obstetric or (other,) in word_lists().means.get((one,), ())
