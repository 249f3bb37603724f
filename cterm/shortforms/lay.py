"""Find the medical terms of a note that have plain wording."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

import polars as pl

from cterm.db.session import Database
from cterm.shortforms.inventory import read_default_inventory
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import Sense
from cterm.text.words import stem

_LONGEST_TERM = 5
# Words with a digit are left out, so that no number is ever reworded.
_WORD = re.compile(r"(?<![\w'’-])[^\W\d_]+(?:['’-][^\W\d_]+)*(?![\w])")


@cache
def _plain_words() -> frozenset[str]:
    wordings = read_default_inventory()["lay_term"].drop_nulls().str.to_lowercase()
    return ordinary_words().union(map(stem, wordings.str.split(" ").explode()))


def is_plain(term: str) -> bool:
    """Whether a term has only everyday words. A lay synonym may be harder: "lumbago" for "low back pain"."""
    return all(word in _plain_words() or stem(word) in _plain_words() for word in term.lower().split())


def _spans(text: str) -> Iterator[tuple[int, list[int]]]:
    """Where each word starts, and where the terms that start with it could end, the longest first."""
    words = [each.span() for each in _WORD.finditer(text)]
    for place, (start, end) in enumerate(words):
        ends = [end]
        for following, following_end in words[place + 1 : place + _LONGEST_TERM]:
            if text[ends[-1] : following] != " ":
                break
            ends.append(following_end)
        yield start, ends[::-1]


class PlainTerms:
    """The plain wording of the terms in the texts that it was made for."""

    def __init__(self, db: Database, texts: Iterable[str]) -> None:
        terms = {text[start:end].lower() for text in texts for start, ends in _spans(text) for end in ends}
        wanted = [term for term in terms - ordinary_words() if len(term) > 4]
        db.put(
            "note_terms",
            pl.DataFrame(
                [wanted, list(map(is_plain, wanted))],
                {"term": pl.String, "is_plain": pl.Boolean},
                orient="col",
            ),
        )
        self._senses = {
            term: Sense(term, name, origin, concept_id=concept_id, lay_term=lay_term)
            for term, name, concept_id, lay_term, origin in db.run("shortforms/plain_terms").iter_rows()
        }

    def find(self, text: str) -> Iterator[tuple[int, int, Sense]]:
        """The start, end and wording of each term. A name with no wording hides the shorter ones in it."""
        taken = 0
        for start, ends in _spans(text):
            for end in ends if start >= taken else ():
                if sense := self._senses.get(text[start:end].lower()):
                    if sense.lay_term:
                        yield start, end, sense
                    taken = end
                    break
