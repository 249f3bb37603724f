"""What one word may stand for in the index: by its spelling, its synonyms and its senses as a short form."""

from collections.abc import Iterator
from typing import NamedTuple

from cterm.db.lookup import Cache
from cterm.normalize.coding.book import Listing, book_of
from cterm.normalize.coding.spelling import look_alikes
from cterm.normalize.coding.word_lists import Stems, word_lists
from cterm.normalize.coding.wordings import content, plain
from cterm.normalize.links import swap_links
from cterm.normalize.tables import Tables, Word
from cterm.shortforms.ordinary import ordinary_words
from cterm.shortforms.senses import Lexicon
from cterm.text.words import stem

_MOST_SENSES = 8
# A word of three letters starts a compound, such as "toenail", only if it is as common as this.
_COMMON = 4.5


class Option(NamedTuple):
    """Some stems for a word, with the kind of link and how sure it is."""

    stems: Stems
    kind: str
    similarity: float


class Options:
    """Looks words up in one database. Threads may share it."""

    def __init__(self, tables: Tables) -> None:
        self._tables, self._book = tables, book_of(tables.db)
        self._cache: Cache[str, list[Option]] = Cache(50_000)

    def __call__(self, words: set[str]) -> dict[str, list[Option]]:
        """The options of each word, the word itself first."""
        found = {word: options for word in words if (options := self._cache.get(word))}
        if new := {word: stem(word) for word in words - found.keys()}:
            known, listings = self._tables.words(new.values()), self._book.listings(new.values())
            is_whole, lexicon = self._tables.whole_words(new), Lexicon(self._tables.db, new)
            for word, own in new.items():
                is_word = known[own].is_known and (
                    word in ordinary_words() or (len(word) > 3 and is_whole[word])
                )
                others = [*self._spellings(word, own, is_word), *_swaps(known[own], listings[own])]
                others += [] if is_word else _senses(word, lexicon)
                found[word] = [Option((own,), "same", 1.0)]
                if own not in word_lists().literal:
                    found[word] += [
                        each for each in others if not self._book.weights.keys().isdisjoint(each.stems)
                    ]
            self._cache.keep({word: found[word] for word in new})
        return found

    def _spellings(self, word: str, own: str, is_word: bool) -> Iterator[Option]:
        synonyms, weights = word_lists().means.get((own,), ()), self._book.weights
        yield from (Option(each, "synonym", 0.9) for each in synonyms)
        for other, link in look_alikes(own, word, self._book, is_word=is_word or bool(synonyms)).items():
            yield Option((other,), *link)
        for cut in range(3, len(word) - 3):
            first, last = stem(word[:cut]), stem(word[cut:])
            if weights.get(first, 9) < (9 if cut > 3 else _COMMON) and last in weights:
                yield Option((first, last), "form", 0.9)


def _swaps(word: Word, listing: Listing) -> Iterator[Option]:
    """The index's own swaps, and those of the vocabulary's synonyms that the index does not speak against."""
    learned = swap_links(word) if len(word.stem) > 2 else {}
    swaps = dict.fromkeys(listing.swaps, 0.75)
    swaps |= {other: link.similarity for other, link in learned.items() if other not in listing.contrasts}
    for other, similarity in swaps.items():
        if other not in word_lists().dispensable and other not in word_lists().attributes:
            yield Option((other,), "swap", similarity)
    for support, others in word.paraphrases:
        yield Option(tuple(others), "swap", 0.8 if support > 2 else 0.7)


def _senses(word: str, lexicon: Lexicon) -> list[Option]:
    """Which sense of a short form is meant shows by the entries that it fits."""
    senses = lexicon.senses(word) if len(word) > 1 else []
    total = sum(each.frequency for each in senses)
    return [
        Option(
            tuple(content(plain(each.long_form))), "short form", round(0.7 + 0.2 * each.frequency / total, 2)
        )
        for each in senses[:_MOST_SENSES]
        if each.origin != "vocabulary"
    ]
