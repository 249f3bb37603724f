"""Compare: which words of a term and a name pair up, and how, and what each side has alone."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    name_weight: float
    contrast: tuple[int, str] | None
    term_cover: float
    name_cover: float


Compared = list[tuple[Candidate, Comparison | None]]


def compare(terms: Sequence[Term], tables: Tables) -> list[Compared]:
    """Each term's candidates with their comparisons. A name that is the term, or only in its document, has none."""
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
    if candidate.rewrites and unmet and extra and not contrast:
        # A pattern accounts for the words that it changes, but not for one that it adds or drops.
        link = Link("pattern", 0.9 * strength(candidate.rewrites))
        for place in unmet:
            if not words[place].role:
                similarities[place], pairs[place] = link.similarity, (extra[0].stem, link.kind)
        met |= {word.stem: link for word in extra if not word.role}
        unmet, extra = [place for place in unmet if words[place].role], [word for word in extra if word.role]
    term_only = [place for place in unmet if words[place].droppable < DEFAULT or words[place].role]
    unshared = [(word, met[word.stem].similarity if word.stem in met else 0.0) for word in others]
    return Comparison(
        similarities,
        pairs,
        unmet,
        term_only,
        unshared,
        # A default is harmless only if the term has no other word in its place.
        extra if term_only else [word for word in extra if word.droppable < DEFAULT or word.role],
        name_weight,
        contrast,
        sum([word.weight * each for word, each in zip(words, similarities, strict=True)]) / wording.weight,
        1 - sum([word.weight * (1 - each) for word, each in unshared]) / name_weight,
    )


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
        for one, other in zip(stems, stems[1:], strict=False):
            if (place := wording.places.get(one + other, -1)) >= 0 and one[-1] > "9" and len(one + other) > 5:
                links += [(Link("joined", 0.95), place, one), (Link("joined", 0.95), place, other)]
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
