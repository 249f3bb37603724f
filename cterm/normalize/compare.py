"""Compare: which words of a term and a name pair up, and how, and what each side has alone."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

from rapidfuzz.distance import Prefix

from cterm.normalize.links import CONTRAST, SAME_WORD, swap_score
from cterm.normalize.rewrites import strength
from cterm.normalize.tables import Link, Tables, Word
from cterm.normalize.terms import Candidate, Term, Wording

# A word that this share of names can do without is a default: it says nothing new.
DEFAULT = 0.7


@dataclass(slots=True)
class Comparison:
    """A term beside a name. The term's words are given by their places in its wording."""

    similarities: list[float]  # of each word of the term to its counterpart
    pairs: dict[int, tuple[str, str]]  # the counterparts that are other stems: each with its kind of link
    unmet: list[int]  # the words that the name lacks, or only has something like
    term_only: list[int]  # those of them that are no defaults
    unshared: list[tuple[Word, float]]  # the name's other stems, each with its similarity
    name_only: list[Word]  # those of them that the term lacks, and that say something
    contrast: tuple[int, str] | None
    term_cover: float
    name_cover: float
    cover: float  # the product of the two


Compared = list[tuple[Candidate, Comparison | None]]


def compare(terms: Sequence[Term], tables: Tables) -> list[Compared]:
    """Each term's candidates with their comparisons. A name that is the term, or only in its document, has
    none.
    """
    words = tables.words(
        [
            stem
            for term in terms
            if term.wording
            for each in term.candidates.values()
            for stem in each.name.stems
        ]
    )
    compared: list[Compared] = []
    for term in terms:
        wording = term.wording
        compared.append(
            [
                (
                    each,
                    _compare(wording, each, words)
                    if wording and wording.words and each.name.stems and each.stages[0] != "document"
                    else None,
                )
                for each in term.candidates.values()
            ]
        )
    return compared


def _compare(wording: Wording, candidate: Candidate, known: dict[str, Word]) -> Comparison:
    words, places = wording.words, wording.places
    if places.keys() == set(candidate.name.stems):
        return Comparison([1.0] * len(words), {}, [], [], [], [], None, 1, 1, 1)
    similarities, others, name_weight = [0.0] * len(words), [], 0.0
    for stem in dict.fromkeys(candidate.name.stems):
        word = known[stem]
        name_weight += word.weight
        if stem in places:
            similarities[places[stem]] = 1.0
        else:
            others.append(word)
    pairs: dict[int, tuple[str, str]] = {}
    met: dict[str, Link] = {}
    if others and 0.0 in similarities:
        _pair(wording, candidate.name.stems, others, similarities, pairs, met)
    unmet = [
        place
        for place, similarity in enumerate(similarities)
        if similarity < 1 and not (similarity and pairs[place][1] in SAME_WORD)
    ]
    extra = (
        [word for word in others if word.stem not in met or met[word.stem].kind not in SAME_WORD]
        if met
        else others
    )
    contrast = _contrast(wording, unmet, extra, pairs) if unmet and extra else None
    if (
        candidate.rewrites
        and unmet
        and extra
        and not contrast
        and _explains(candidate, [words[place] for place in unmet], extra)
    ):
        # A pattern accounts for the words that it changes, but not for one that it adds or drops.
        link = Link("pattern", 0.9 * strength(candidate.rewrites))
        for place in unmet:
            if not words[place].role:
                similarities[place], pairs[place] = link.similarity, (extra[0].stem, link.kind)
        met |= {word.stem: link for word in extra if not word.role}
        unmet, extra = [place for place in unmet if words[place].role], [word for word in extra if word.role]
    term_only = [place for place in unmet if words[place].droppable < DEFAULT or words[place].role]
    unshared = [(word, met[word.stem].similarity if word.stem in met else 0.0) for word in others]
    term_cover = sum(map(mul, wording.weights, similarities)) / wording.weight
    name_cover = 1 - sum([word.weight * (1 - each) for word, each in unshared]) / name_weight
    if not term_only:  # a default is harmless only if the term has no other word in its place
        extra = [word for word in extra if word.droppable < DEFAULT or word.role]
    return Comparison(
        similarities,
        pairs,
        unmet,
        term_only,
        unshared,
        extra,
        contrast,
        term_cover,
        name_cover,
        term_cover * name_cover,
    )


def _explains(candidate: Candidate, changed: list[Word], extra: list[Word]) -> bool:
    """A pattern of a letter or two fits nearly anywhere, so it only mends long words that are not known.

    None accounts for a prefix, which mostly changes a word's meaning.
    """
    if any(
        one.stem.endswith(other.stem) or other.stem.endswith(one.stem) for one in changed for other in extra
    ) and len(changed) == len(extra):
        return False
    is_specific = all(len(each.needle) + len(each.replacement) >= 6 for each in candidate.rewrites)
    return is_specific or not any(word.is_known or len(word.stem) < 7 for word in changed)


def _pair(
    wording: Wording,
    stems: list[str],
    others: list[Word],
    similarities: list[float],
    pairs: dict[int, tuple[str, str]],
    met: dict[str, Link],
) -> None:
    """Give each word of the term that is not in the name its best link to one of the name's other stems."""
    links = [(link, place, word.stem) for word in others for place, link in wording.links.get(word.stem, ())]
    if len(others) > 1:  # "preaxial" may be "pre axial"
        for one, other in itertools.pairwise(stems):
            if (place := wording.places.get(one + other, -1)) >= 0 and one[-1] > "9" and len(one + other) > 5:
                links += [(Link("joined", 0.95), place, one), (Link("joined", 0.95), place, other)]
    for places, phrase, link in wording.paraphrases:
        if phrase[0] in stems and phrase[-1] in stems and not any(similarities[place] for place in places):
            links += [
                (link, place, stem) for place in places for stem in phrase if stem not in wording.places
            ]
    for word in others:  # words that start alike, though neither is among the other's nearest
        place = wording.starts.get(word.stem[:4], -1)
        if place >= 0 and not similarities[place] and word.stem not in wording.links:
            one = wording.words[place].stem
            if (start := Prefix.similarity(one, word.stem)) >= 0.5 * min(len(one), len(word.stem)):
                links.append(
                    (
                        Link("ending", round(0.3 + 0.4 * start / max(len(one), len(word.stem)), 3)),
                        place,
                        word.stem,
                    )
                )
    for link, place, stem in links:
        if link.similarity > similarities[place]:
            similarities[place], pairs[place] = link.similarity, (stem, link.kind)
    for link, place, stem in links:
        if link.similarity == similarities[place] and (
            stem not in met or link.similarity > met[stem].similarity
        ):
            met[stem] = link


def _contrast(
    wording: Wording, unmet: list[int], extra: list[Word], pairs: dict[int, tuple[str, str]]
) -> tuple[int, str] | None:
    """A word of the term, and one in its place in the name, that mostly lead to different concepts."""
    for place in unmet:
        if place in pairs and pairs[place][1] == "contrast":
            return place, pairs[place][0]
        swaps = wording.words[place].swaps
        for word in extra:
            if word.stem in swaps and swaps[word.stem][1] >= 3 and swap_score(swaps[word.stem]) < CONTRAST:
                return place, word.stem
    return None
