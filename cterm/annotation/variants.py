"""What a note's words add to a span's checksum: as written, and as the stems that may stand for them."""

from collections.abc import Iterable
from typing import NamedTuple

from cterm.db.lookup import Cache
from cterm.normalize.links import near_stems, sure_swaps
from cterm.normalize.tables import Tables, Word
from cterm.text.spelling import is_spelled
from cterm.text.words import checksum, fold, stem_checksum, stems

_SWAPS = 6
# These join two things, and stand for nothing else.
_LINKS = frozenset(["with", "without", "from", "no", "not", "has", "had", "was", "were", "history"])
_REMEMBERED = 100_000


class Form(NamedTuple):
    """A word, or the words of a long form."""

    checksum: int
    is_known: bool
    variants: list[int]  # by turns: a change to the checksum, and whether it holds for the word alone


def forms_of(words: Iterable[str], tables: Tables) -> dict[str, Form]:
    """The form of each word."""
    cache: Cache[str, Form] = tables.db.kept((Form, tables.trained), lambda: Cache(_REMEMBERED))
    found = {word: cache.get(word) for word in set(words)}
    stemmed = {word: stems(fold(word)) for word, form in found.items() if form is None}
    known = tables.words([stem for each in stemmed.values() for stem in each])
    lettered = {
        stem: word for stem, word in known.items() if len(stem) > 2 and stem[-1] > "9" and stem not in _LINKS
    }
    alike = near_stems([word for stem, word in lettered.items() if is_spelled(stem)], tables)
    variants = {stem: _variants(word, alike.get(stem, ())) for stem, word in lettered.items()}
    fresh = {
        word: Form(
            checksum(each),
            all(known[stem].is_known for stem in each),
            [variant for stem in each for variant in variants.get(stem, ())]
            if each[1:] == [] or " " in word
            else [],
        )
        for word, each in stemmed.items()
    }
    cache.keep(fresh)
    return {word: form or fresh[word] for word, form in found.items()}


def _variants(word: Word, alike: Iterable[str]) -> list[int]:
    """Alone, only a long word is taken for a slip or for another form of itself."""
    own, is_long = word.checksum, len(word.stem) >= (6 if word.is_known else 8)
    near = dict.fromkeys(sure_swaps(word)[:_SWAPS], False) | dict.fromkeys(alike, is_long)
    return [each for other, is_alone in near.items() for each in (stem_checksum(other) - own, is_alone)]
