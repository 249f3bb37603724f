"""What a note's words add to a span's checksum: as they are written, and as the stems that may stand for them."""

from collections.abc import Iterable
from typing import NamedTuple

from cterm.db.lookup import Cache
from cterm.normalize.links import spell, swap_links
from cterm.normalize.tables import Tables, Word
from cterm.text.spelling import is_spelled
from cterm.text.words import checksum, fold, stem_checksum, stems

_VARIANTS = 6
_KINDS = ("swap", "form", "slip", "typo", "ending")
# These join two things, and stand for nothing else.
_LINKS = frozenset(["with", "without", "from", "no", "not", "has", "had", "was", "were", "history"])
_REMEMBERED = 100_000


class Form(NamedTuple):
    """A word, or the words of a long form."""

    checksum: int
    is_known: bool
    variants: list[tuple[int, bool]]  # the change to a checksum, and whether it holds for the word alone


def forms_of(words: Iterable[str], tables: Tables) -> dict[str, Form]:
    """The form of each word."""
    cache: Cache[str, Form] = tables.db.kept((Form, tables.trained), lambda: Cache(_REMEMBERED))
    found = {word: cache.get(word) for word in set(words)}
    stemmed = {word: stems(fold(word)) for word, form in found.items() if form is None}
    known = tables.words([stem for each in stemmed.values() for stem in each])
    single = {
        word: known[each[0]]
        for word, each in stemmed.items()
        if len(each) == 1 and len(each[0]) > 2 and each[0][-1] > "9" and word.lower() not in _LINKS
    }
    spell((each for each in single.values() if is_spelled(each.stem)), tables)
    fresh = {
        word: Form(
            checksum(each),
            all([known[stem].is_known for stem in each]),
            _variants(single[word]) if word in single else [],
        )
        for word, each in stemmed.items()
    }
    cache.keep(fresh)
    return {word: form or fresh[word] for word, form in found.items()}


def _variants(word: Word) -> list[tuple[int, bool]]:
    """Alone, only a long word is taken for a slip."""
    links = [*swap_links(word).items(), *(word.look_alikes or {}).items()]
    best = dict(sorted(links, key=lambda each: each[1].similarity))
    near = sorted(
        (-similarity, other, kind)
        for other, (kind, similarity) in best.items()
        if kind in _KINDS and similarity >= 0.72
    )
    return [
        (
            stem_checksum(other) - word.checksum,
            len(word.stem) >= 8
            and (kind in ("slip", "typo") or (kind == "form" and word.stem[:4] == other[:4])),
        )
        for _, other, kind in near[:_VARIANTS]
    ]
