"""Cut notes into words, each with its place and with what parts it from the one before."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from cterm.text.sentences import Layout
from cterm.text.tokens import tokenizer
from cterm.text.words import FUNCTION_WORDS

_TOKEN = tokenizer("[+%]")
_SKIPPED = FUNCTION_WORDS - {"nos"} | {"or", "his", "her", "their", "my", "your"}
_SKIPPED = frozenset([*_SKIPPED, *map(str.title, _SKIPPED), *map(str.upper, _SKIPPED)]) - {
    "OR",
    "AT",
    "IS",
    "AN",
}
_ENDS = re.compile(r'[;:()\[\]{}"“”=*_<>?]| [-–—] | {4}')
# What stands between two words: nothing that matters, a conjunction, a comma or slash, both, or an end.
PLAIN, CONJUNCTION, COMMA, LAST_COMMA, END = range(5)


@dataclass
class Tokens:
    """The words of some notes but the function words, as columns."""

    notes: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    links: list[int] = field(default_factory=list)
    hyphened: list[int] = field(default_factory=list)  # the places that follow a hyphen


def tokenize(layouts: Sequence[Layout]) -> Tokens:
    """The words of all the notes, in order."""
    tokens = Tokens()
    starts, ends, words, links = tokens.starts, tokens.ends, tokens.words, tokens.links
    for note, layout in enumerate(layouts):
        pieces, breaks = iter(_TOKEN.split(layout.text)), iter(layout.breaks)
        end, sentence, link, previous = 0, 0, END, ""
        for gap, word in zip(pieces, pieces, strict=False):
            start = end + len(gap)
            end = start + len(word)
            if start >= sentence:
                link = END
                while start >= sentence:
                    sentence = next(breaks)
            elif gap != " " and not (gap == "," and word[0].isdigit() and previous[-1].isdigit()):
                link = max(link, _link(gap))
                if gap == "-":
                    tokens.hyphened += [len(words)] * (word not in _SKIPPED)
            # An article before a word is skipped, and the letter of "hepatitis A" is not.
            if word in _SKIPPED or (word == "a" and previous in ("of", "in")):
                if link < END and word.lower() in ("and", "or"):
                    link = CONJUNCTION if link < COMMA else LAST_COMMA
            else:
                starts.append(start)
                ends.append(end)
                words.append(word)
                links.append(link)
                link = PLAIN
            previous = word
        tokens.notes += [note] * (len(words) - len(tokens.notes))
    return tokens


@lru_cache(maxsize=1_000)
def _link(gap: str) -> int:
    return END if _ENDS.search(gap) else COMMA if re.search("[,/&]", gap) else PLAIN
