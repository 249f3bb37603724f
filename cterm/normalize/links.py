"""Split terms into words, and link each word to the stems that could stand for it in a name."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise

from cterm.normalize.tables import Link, Tables, Word
from cterm.normalize.terms import Term, Wording
from cterm.text import spelling
from cterm.text.markers import role_of
from cterm.text.words import content_words, stem, stems

# With one of these links, a name has the word. With another, it only has something like it.
SAME_WORD = frozenset(["same", "swap", "form", "slip", "typo", "joined", "pattern", "paraphrase"])
CONTRAST = 0.2  # under this share of synonyms, a swap is a contrast
_SWAPS, _TAILS, _PAIRED_WORDS = 12, 4, 7
_MANY_SYNONYMS = re.compile(r" (?:[3-9]|\d\d+) ")  # fewer pairs make no sure swap
_RARE = 7.5  # the weight of a word that one concept in 2,000 has
_ROOT = Link("root", 0.75)
_JOINED, _HALF, _TAIL, _PART = Link("joined", 0.95), Link("half", 0.7), Link("tail", 0.7), Link("part", 0.45)
# The head is the word that the rest describes: the last before a comma, dash, bracket or preposition.
_AFTER_HEAD = re.compile(
    r"[,;:] | - | \(| (?:of|in|with|without|on|to|for|at|after|from|due|by|than|that|which) "
)


def word_terms(terms: Sequence[Term], tables: Tables) -> None:
    """Give each term its `wording`, with the learned swaps of its words."""
    written = [content_words(term.loose) for term in terms]
    stemmed = [list(map(stem, words)) for words in written]
    known = tables.words(each for some in stemmed for each in some)
    for term, spelled, ordered in zip(terms, written, stemmed, strict=True):
        firsts: dict[str, str] = {}
        for each, as_written in zip(ordered, spelled, strict=True):
            firsts.setdefault(each, as_written)
        hidden = term.mention.hidden.stems if term.mention.hidden else ()
        words = [tables.word(each, []) if each in hidden else known[each] for each in firsts]
        places = {each: place for place, each in enumerate(firsts)}
        starts = {each[:4]: place for each, place in places.items() if len(each) >= 4 and each[-1] > "9"}
        cut = _AFTER_HEAD.search(term.loose)
        leading = stems(term.loose[: cut.start()]) if cut else ordered
        head = next(
            (places.get(each) for each in reversed(leading) if len(each) > 2 and each[-1] > "9"), None
        )
        weights = [word.weight for word in words]
        wording = term.wording = Wording(
            words, list(firsts.values()), ordered, places, starts, head, weights, sum(weights) or 1, {}, []
        )
        for place, word in enumerate(words):
            if word.packed_swaps:
                _add(wording, place, swap_links(word))
        for one, other in pairwise(ordered):  # "pre axial" may be "preaxial"
            if len(one) + len(other) > 5 and one[-1] > "9" and other[-1] > "9":
                for ending in ("", "ed", "ing") if len(one) <= 5 else ("",):
                    wording.links[one + other + ending] = [(places[one], _JOINED), (places[other], _JOINED)]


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


def link_to_candidates(terms: Sequence[Term], tables: Tables) -> None:
    """Link the known words of some terms to the other forms of them that their candidates have."""
    pairs = [
        (wording, place, word, other, *ends)
        for term in terms
        if (wording := term.wording)
        for other in sorted(
            {stem for each in term.candidates.values() for stem in each.name.stems} - {*wording.places}
        )
        for place, word in enumerate(wording.words)
        if word.is_known
        and spelling.is_spelled(word.stem)
        and (ends := spelling.shared_ends(word.stem, other))[0] >= 4
    ]
    for (wording, place, _, other, *_), link in zip(
        pairs, _links([each[2:] for each in pairs], tables), strict=True
    ):
        _add(wording, place, {other: link} if link else {})


def link_paraphrases(wordings: Sequence[Wording], tables: Tables) -> None:
    """Link each word to the two that synonyms have in its place, and each two words to the one."""
    pairs = [
        {" ".join(pair): pair for pair in combinations(sorted(each.places), 2)}
        if len(each.places) <= _PAIRED_WORDS
        else {}
        for each in wordings
    ]
    known = tables.words(tables.filter.among([text for each in pairs for text in each]))
    for wording, own in zip(wordings, pairs, strict=True):
        phrases: list[tuple[tuple[int, ...], Word]] = [
            ((place,), word) for place, word in enumerate(wording.words) if word.paraphrases
        ]
        phrases += [
            (tuple(map(wording.places.__getitem__, own[text])), known[text]) for text in own if text in known
        ]
        for places, word in phrases:
            for support, others in word.paraphrases:
                link = Link("paraphrase", 0.85) if support > 2 else Link("weak paraphrase", 0.75)
                wording.paraphrases.append((places, others, link))
                if len(places) == 1:
                    _add(
                        wording, places[0], {other: _PART for other in others if other not in wording.places}
                    )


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


def sure_swaps(word: Word) -> list[str]:
    """Those of `swap_links` that nearly always give a synonym."""
    has_some = word.packed_swaps and _MANY_SYNONYMS.search(word.packed_swaps)
    return [other for other, link in swap_links(word).items() if link.kind == "swap"] if has_some else []


def spell(words: Iterable[Word], tables: Tables) -> None:
    """Give words their `look_alikes`. A known word is no slip, so only its start is looked up."""
    asked = {word: _list_keys(word) for word in words if word.look_alikes is None}
    if not asked:
        return
    lists = tables.trigrams([key for keys in asked.values() for key in keys])
    pairs: list[tuple[Word, str, int, int]] = []
    found: dict[Word, dict[str, Link]] = {}
    for word, keys in asked.items():
        listed: list[str] = []
        for key in keys[1:]:
            listed += lists[key]
        for other in spelling.look_alikes(word.stem, listed):
            pairs.append((word, other, *spelling.shared_ends(word.stem, other)))
        # "lash" may be "eyelash".
        longer = [
            other for other in lists[keys[0]] if other.endswith(word.stem) and len(other) - len(word.stem) > 2
        ]
        found[word] = dict.fromkeys(longer if len(longer) <= _TAILS else (), _TAIL)
    guessed = set(tables.filter.among([guess for word in asked for guess in _guesses(word)]))
    for (word, other, _, _), link in zip(pairs, _links(pairs, tables), strict=True):
        if link:
            found[word][other] = link
    for word, links in found.items():
        one = word.stem
        for other in _turned(word):
            if other in guessed:
                links.setdefault(other, Link("slip", 0.9))
        for cut in _cuts(word):
            first, last = one[:cut], one[cut:]
            if last in guessed and not word.is_known and (first in guessed or len(last) >= 6):
                links.setdefault(last, _HALF)  # "downslanting" may be "down slanting"
                if first in guessed:
                    links.setdefault(first, _HALF)
            elif first in guessed and 4 <= cut >= len(last) - 2:
                links.setdefault(first, _ROOT)  # "flattening" may be "flat"
        word.look_alikes = links


def _links(pairs: Sequence[tuple[Word, str, int, int]], tables: Tables) -> Iterator[Link | None]:
    """How each word relates to a look-alike, with which it shares so many letters at its start and end."""
    affixes = [_affixes(word.stem, other, start, ending) for word, other, start, ending in pairs]
    changes = tables.words(affix for each in affixes for affix, _ in each)
    for (word, other, start, ending), each in zip(pairs, affixes, strict=True):
        seen = [word.swaps.get(other), *(changes[old].swaps.get(new) for old, new in each)]
        counts = [count for count in seen if count]
        score = (
            swap_score((sum([one for one, _ in counts]), sum([one for _, one in counts]))) if counts else None
        )
        yield _link(word, other, start, ending, score)


def near_stems(words: Sequence[Word], tables: Tables) -> dict[str, list[str]]:
    """By stem, the few that could be each word's other forms or, if it is unknown, what it is mistyped for.

    One wrong stroke leaves a word its start or its end, so two rows do. Unlike `spell`, this judges nothing.
    """
    keys = {word.stem: [f"{word.stem[: 5 if len(word.stem) > 6 else 4]}~"] for word in words}
    unknown = [word.stem for word in words if not word.is_known]
    for each in unknown:
        keys[each].append(f"~{each[-4:]}")
    lists = tables.trigrams([key for own in keys.values() for key in own])
    near = {stem: spelling.other_endings(stem, lists[own[0]]) for stem, own in keys.items()}
    # The rows leave out the longest and the rarest words.
    turned = {each: spelling.turned(each[:6]) for each in unknown if len(each) > 7}
    known = set(
        tables.filter.among([start + each[6:] for each, starts in turned.items() for start in starts])
    )
    for each in unknown:
        near[each] += spelling.one_stroke_away(each, [other for key in keys[each] for other in lists[key]])
        near[each] += [start + each[6:] for start in turned.get(each, ()) if start + each[6:] in known]
    return near


def _list_keys(word: Word) -> list[str]:
    """The rows of `trigram_rows` that may hold a word's look-alikes. The first has the words that end like
    it.
    """
    keys = [f"~{word.stem[-4:]}" if len(word.stem) <= 9 and word.weight > _RARE else "", f"{word.stem[:5]}~"]
    if 4 < len(word.stem) <= 7:
        keys.append(f"{word.stem[:4]}~")
    return keys if word.is_known else keys + spelling.trigrams(word.stem)


def _cuts(word: Word) -> range:
    return range(3, min(len(word.stem), 30) - 2)


def _turned(word: Word) -> list[str]:
    """A long word with two letters turned round: one that is known may be a slip all the same."""
    return spelling.turned(word.stem) if word.is_known and 9 <= len(word.stem) <= 14 else []


def _guesses(word: Word) -> list[str]:
    """The stems that a word may hold, or be a slip for."""
    guesses = _turned(word) + [word.stem[:cut] for cut in _cuts(word)]
    return guesses if word.is_known else guesses + [word.stem[cut:] for cut in _cuts(word)]


def _affixes(one: str, other: str, start: int, ending: int) -> list[tuple[str, str]]:
    """The endings and the starts in which two words differ: the first's as `word_rows` has it, and the
    other's.
    """
    affixes = []
    if start >= 4 and max(len(one), len(other)) - start <= 6:
        affixes.append((f"-~{one[start:]}", other[start:]))
    if ending >= 4 and max(len(one), len(other)) - ending <= 6:
        affixes.append((f"{one[:-ending]}~-", other[:-ending]))
    return affixes


def _link(word: Word, other: str, start: int, ending: int, score: float | None) -> Link | None:
    """How a look-alike relates to a word. `score` is that of the swaps and affixes that part them."""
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
