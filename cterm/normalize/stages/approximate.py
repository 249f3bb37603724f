"""The `approximate` stage: the names that share most weight with the term, by its words and their links."""

from collections.abc import Sequence

import numpy as np

from cterm.normalize.tables import Postings, Tables
from cterm.normalize.terms import Proposal, Term, Wording, likely
from cterm.text.markers import QUALIFIERS
from cterm.text.words import checksum

# Words of this weight together are about one concept's in 20,000.
_SPECIFIC = 10
# In a hierarchy even names that are too far to win count, as votes for their ancestors.
_NEAREST_NAMES, _NEAREST_IN_A_HIERARCHY = 12, 35
# A long term is found by its weightiest words.
_STEMS_A_TERM = 24

# A stem, its similarity to a word of the term, and that word's share of the term's weight.
_Lead = tuple[str, float, float]


def propose(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """The nearest names of each term."""
    leads = [_leads(term.wording) if term.wording else [] for term in terms]
    most = _NEAREST_IN_A_HIERARCHY if tables.has_hierarchy else _NEAREST_NAMES
    postings = tables.postings(stem for each in leads for stem, _, _ in each)
    return [
        Proposal(term, bag)
        for term, each in zip(terms, leads, strict=True)
        if each
        for bag in _nearest(each, postings, most)
    ]


def propose_given(terms: Sequence[Term], _: Tables) -> list[Proposal]:
    """The names that each term came with."""
    return [Proposal(term, each) for term in terms for each in term.mention.names]


def propose_inside(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """The names that a term is without one modifier, where the other words are rare enough to single a name
    out.
    """
    guesses = [
        Proposal(term, whole - word.checksum)
        for term in terms
        if (wording := term.wording) and (whole := checksum(wording.stems))
        for place, word in enumerate(wording.words)
        if word.stem in QUALIFIERS
        or word.role == "changes"
        or (place == 0 and word.is_known and not word.role)
        if wording.weight - word.weight >= _SPECIFIC
    ]
    return likely(guesses, tables)


def _leads(wording: Wording) -> list[_Lead]:
    total = sum([word.weight**2 for word in wording.words])
    shares = [word.weight**2 / total for word in wording.words]
    leads = {word.stem: (1.0, share) for word, share in zip(wording.words, shares, strict=True)}
    for other, links in wording.links.items():
        for place, (kind, similarity) in links:
            if kind != "contrast" and (similarity, shares[place]) > leads.get(other, (0, 0)):
                leads[other] = similarity, shares[place]
    for places, others, (_, similarity) in wording.paraphrases:
        for other in others:
            lead = similarity, sum([shares[place] for place in places]) / len(others)
            leads[other] = max(lead, leads.get(other, lead))
    ranked = sorted(
        [(-(similarity**4) * share, stem, similarity, share) for stem, (similarity, share) in leads.items()]
    )
    return [each[1:] for each in ranked[:_STEMS_A_TERM]]


def _nearest(leads: list[_Lead], postings: dict[str, Postings], most: int) -> list[int]:
    checksums, of_name, of_term, sizes = [], [], [], []
    for stem, similarity, share in leads:
        listed, size = postings[stem], int(20 + 2000 * share * similarity**4)
        checksums.append(listed.checksums[:size])
        of_name.append(listed.shares[:size])
        of_term.append((similarity, 1000 * similarity * share))
        sizes.append(len(checksums[-1]))
    bags, places = np.unique(np.concatenate(checksums), return_inverse=True)
    if not len(bags):
        return []
    similarities, shares = np.repeat(np.array(of_term).T, sizes, axis=1)
    name_cover = np.bincount(places, np.concatenate(of_name) * similarities).clip(max=1000)
    nearness = name_cover * (np.bincount(places, shares).clip(max=1000) + 100)
    # The nearer the best name is, the less is worth comparing beside it.
    best = nearness.max()
    near = np.flatnonzero(nearness >= best * max(0.125, 0.6 * best / 1.1e6))
    nearest: list[int] = bags[near[np.argsort(-nearness[near], kind="stable")[:most]]].tolist()
    return nearest
