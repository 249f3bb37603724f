"""The word lists in data/parts: which words state an attribute, and which are other spellings of a name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from cterm.resources import resource
from cterm.text.tokens import fold_units
from cterm.text.words import split_words, stem

Words = tuple[str, ...]

_UNREAD_SIGNS = frozenset("+−<>≤≥")


class Phrase(NamedTuple):
    """Words of a term that state an attribute."""

    attribute: str
    value: str
    start: int
    end: int


def _written(text: str) -> list[str]:
    """A text's words, with the # that marks a count."""
    pieces = fold_units(text).split("#")
    return [word for each in pieces for word in ("#", *split_words(each)) if word not in _UNREAD_SIGNS][1:]


def tokens(text: str) -> Words:
    """Stems, numbers and signs. Short words stay as they are, since "iv" is a route."""
    return tuple(word if len(word) < 4 else stem(word) for word in _written(text))


def read_table(name: str) -> pl.DataFrame:
    """One of the tables, as text."""
    path = resource("data", "parts", f"{name}.tsv")
    return pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None)


class WordLists:
    """The lists for one kind of term."""

    def __init__(self, kind: str) -> None:
        self.spellings: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for attribute, value, others in read_table(kind).fill_null("").rows():
            self.spellings[attribute][value] = [value, *filter(None, others.split("|"))]
        self._names = {
            tokens(each): tokens(name)
            for name, spellings in self.spellings["name"].items()
            for each in spellings
        }
        self._openings = {name[0] for name in self._names}
        self._phrases: dict[Words, dict[str, str]] = defaultdict(dict)
        for attribute, values in self.spellings.items():
            for value, spellings in values.items():
                for each in spellings if attribute not in ("name", "unit", "covers") else ():
                    self._phrases[self.words(each)].setdefault(attribute, value)
        # What a core is found without.
        self.minor = frozenset(
            phrase[0]
            for phrase, meanings in self._phrases.items()
            if len(phrase) == 1 and len(phrase[0]) > 1 and meanings.keys() & {"filler", "optional"}
        )

    def words(self, text: str) -> Words:
        """The tokens of a text, with each name in its one spelling."""
        given, place = tokens(text), 0
        found: list[str] = []
        while place < len(given):
            sizes = range(min(5, len(given) - place), 0, -1) if given[place] in self._openings else ()
            size = next((size for size in sizes if given[place : place + size] in self._names), 1)
            found += self._names.get(given[place : place + size], given[place : place + 1])
            place += size
        return tuple(found)

    def indexed(self, token_lists: pl.Expr) -> pl.Expr:
        """The same for a column, without repeats and minor words."""

        def wrapped(words: Words) -> str:
            return "".join(f"<{word}>" for word in words)

        names = sorted(self._names, key=len, reverse=True)
        text = ("<" + token_lists.list.join("><") + ">").str.replace_many(
            [wrapped(each) for each in names], [wrapped(self._names[each]) for each in names], leftmost=True
        )
        return text.str.extract_all("[^<>]+").list.set_difference(sorted(self.minor))

    def phrases(self, words: Sequence[str]) -> Iterator[Phrase]:
        """The attributes that some words state, by the longest phrase at each place."""
        place = 0
        while place < len(words):
            sizes = range(min(4, len(words) - place), 0, -1)
            size = next((size for size in sizes if tuple(words[place : place + size]) in self._phrases), 1)
            for attribute, value in self._phrases.get(tuple(words[place : place + size]), {}).items():
                yield Phrase(attribute, value, place, place + size)
            place += size

    def knows(self, word: str) -> bool:
        """Whether a word alone is on a list."""
        return (word,) in self._phrases

    def spelled(self, text: str, words: set[str]) -> list[str]:
        """Some of a text's words, as the text has them."""
        return list(dict.fromkeys(each for each in _written(text) if words.intersection(self.words(each))))


@cache
def word_lists(kind: str) -> WordLists:
    """The lists for drugs or labs."""
    return WordLists(kind)
