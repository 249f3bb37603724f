"""Split terms into words, and link each word to the stems that could stand for it in a name."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from cterm.normalize.tables import Link, Tables, Word
from cterm.normalize.terms import Term, Wording
from cterm.text import spelling
from cterm.text.markers import role_of
from cterm.text.words import content_words, stem, stems

# With one of these links, a name has the word. With another, it only has something like it.
SAME_WORD = frozenset(["same", "swap", "form", "slip", "typo", "joined", "pattern"])
CONTRAST = 0.2  # under this share of synonyms, a swap is a contrast
_SWAPS = 12
_JOINED, _HALF = Link("joined", 0.95), Link("half", 0.7)
# The head is the word that the rest describes: the last before a comma, dash, bracket or preposition.
_AFTER_HEAD = re.compile(r"[,;:] | - | \(| (?:of|in|with|without|on|to|for|at|after|from|due|by) ")


def word_terms(terms: Sequence[Term], tables: Tables) -> None:
    """Give each term its `wording`, with the learned swaps of its words."""
    written = [content_words(term.loose) for term in terms]
    stemmed = [list(map(stem, words)) for words in written]
    known = tables.words(each for some in stemmed for each in some)
    for term, spelled, ordered in zip(terms, written, stemmed, strict=True):
        firsts: dict[str, str] = {}
        for each, word in zip(ordered, spelled, strict=True):
            firsts.setdefault(each, word)
        hidden = term.mention.hidden.stems if term.mention.hidden else ()
        words = [tables.word(each, []) if each in hidden else known[each] for each in firsts]
        places = {each: place for place, each in enumerate(firsts)}
        cut = _AFTER_HEAD.search(term.loose)
        leading = stems(term.loose[: cut.start()]) if cut else ordered
        head = next(
            (places.get(each) for each in reversed(leading) if len(each) > 2 and each[-1] > "9"), None
        )
        weight = sum([word.weight for word in words]) or 1
        wording = term.wording = Wording(words, list(firsts.values()), ordered, places, head, weight, {})
        for place, word in enumerate(words):
            if word.packed_swaps:
                _add(wording, place, swap_links(word))
        for one, other in pairwise(ordered):  # "pre axial" may be "preaxial"
            if len(one) + len(other) > 5 and one[-1] > "9" and other[-1] > "9":
                wording.links[one + other] = [(places[one], _JOINED), (places[other], _JOINED)]


def link_look_alikes(wordings: Sequence[Wording], tables: Tables, *, known: bool) -> None:
    """Link the known words of some terms, or the unknown ones, to the words that are spelled like them."""
    chosen = [
        (wording, place, word)
        for wording in wordings
        for place, word in enumerate(wording.words)
        if word.is_known == known and spelling.is_spelled(word.stem)
    ]
    spell([word for _, _, word in chosen], tables)
    for wording, place, word in chosen:
        if word.look_alikes:
            _add(wording, place, word.look_alikes)


def _add(wording: Wording, place: int, links: dict[str, Link]) -> None:
    for other, link in links.items():
        wording.links.setdefault(other, []).append((place, link))


def swap_score(counts: tuple[int, int]) -> float:
    """The share of a swap's pairs that are synonyms."""
    return counts[0] / (counts[0] + counts[1] + 1)


def swap_links(word: Word) -> dict[str, Link]:
    """The stems that synonyms most often have in a word's place."""
    if word.links is None:
        swaps = sorted(
            (-counts[0], other, swap_score(counts)) for other, counts in word.swaps.items() if counts[0]
        )
        likely = [(other, score) for _, other, score in swaps if score >= CONTRAST][:_SWAPS]
        word.links = {
            other: Link("swap" if score > 0.75 else "weak swap", round(0.4 + 0.55 * score, 3))
            for other, score in likely
            if score >= 0.8 or not (word.role or role_of(other))
        }
    return word.links


def spell(words: Iterable[Word], tables: Tables) -> None:
    """Give words their `look_alikes`. A known word is no slip, so only its start is looked up."""
    asked = {
        word: [word.stem[:5], *([] if word.is_known else spelling.trigrams(word.stem))]
        for word in words
        if word.look_alikes is None
    }
    if not asked:
        return
    lists = tables.trigrams(trigram for trigrams in asked.values() for trigram in trigrams)
    pairs = []
    for word, trigrams in asked.items():
        listed: list[str] = []
        for trigram in trigrams:
            listed += lists[trigram]
        pairs += [
            (word, other, *spelling.shared_ends(word.stem, other))
            for other in spelling.look_alikes(word.stem, listed)
        ]
    affixes = [_affixes(word.stem, *rest) for word, *rest in pairs]  # type: ignore[arg-type]
    changes = tables.words(affix for each in affixes for affix, _ in each)
    halves = set(tables.filter.among([half for word in asked for pair in _halves(word) for half in pair]))
    found: dict[Word, dict[str, Link]] = {word: {} for word in asked}
    for (word, other, start, ending), each in zip(pairs, affixes, strict=True):
        seen = [word.swaps.get(other), *(changes[old].swaps.get(new) for old, new in each)]
        counts = [count for count in seen if count]
        score = (
            swap_score((sum([one for one, _ in counts]), sum([one for _, one in counts]))) if counts else None
        )
        if link := _link(word, other, start, ending, score):
            found[word][other] = link
    for word, links in found.items():
        for first, last in _halves(word):  # "downslanting" may be "down slanting"
            if last in halves and (first in halves or len(last) >= 6):
                links |= {half: _HALF for half in (first, last) if half in halves and half not in links}
        word.look_alikes = links


def _halves(word: Word) -> list[tuple[str, str]]:
    cuts = () if word.is_known else range(3, min(len(word.stem), 30) - 2)
    return [(word.stem[:cut], word.stem[cut:]) for cut in cuts]


def _affixes(one: str, other: str, start: int, ending: int) -> list[tuple[str, str]]:
    """The endings and the starts in which two words differ: the first's as `word_rows` has it, and the other's."""
    affixes = []
    if start >= 4 and max(len(one), len(other)) - start <= 6:
        affixes.append((f"-~{one[start:]}", other[start:]))
    if ending >= 4 and max(len(one), len(other)) - ending <= 6:
        affixes.append((f"{one[:-ending]}~-", other[:-ending]))
    return affixes


def _link(word: Word, other: str, start: int, ending: int, score: float | None) -> Link | None:
    """How a look-alike relates to a word. `score` is that of the swaps and affixes that part them, if seen."""
    one, shortest, growth = word.stem, min(len(word.stem), len(other)), len(other) - len(word.stem)
    if score is not None and score < CONTRAST:
        return Link("contrast", round(0.4 * spelling.overlap(one, other), 3))
    # A prefix that some words can do without, as in hyperkeratosis, changes most others.
    is_learned = score is not None and score >= 0.6 and (ending < shortest or abs(growth) < 3)
    if is_learned or spelling.is_inflection(one, other, start):
        is_clipped = not word.is_known and start == len(one) < 6 and growth in (2, 3)
        return Link("ending" if is_clipped else "form", 0.9)
    if mistake := spelling.mistake(one, other, start):
        # A word that the vocabulary knows is no mistake for another, unless it is long and only slipped.
        if word.is_known and (mistake == "typo" or len(one) < 9):
            return Link("look-alike", 0.65)
        return Link(mistake, 0.9 if mistake == "slip" else 0.8)
    overlap = spelling.overlap(one, other)
    if start >= 4 and start >= 0.65 * shortest:
        return Link("ending", round(0.55 + 0.3 * overlap, 3))
    return Link("look-alike", round(0.8 * overlap, 3)) if overlap >= 0.4 else None
