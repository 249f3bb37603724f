"""Part of the `approximate` stage: the concepts that most of a term's candidates are kinds of.

"Cardiotoxic" resembles a dozen heart diseases and is none of them. Their ancestor need share no word with it.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from cterm.normalize.tables import DECAY, Tables
from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum, fold, stems

_VOTERS, _ANCESTORS = 12, 2


def propose(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """The preferred names of those concepts. A term's first candidates are its nearest."""
    chosen = []
    for term in terms:
        concepts = {each.concept.id: each.concept for each in term.candidates.values() if each.concept}
        votes: dict[str, float] = defaultdict(float)
        voters: Counter[str] = Counter()
        for concept in list(concepts.values())[:_VOTERS]:
            for ancestor, distance in concept.ancestors.items():
                votes[ancestor] += DECAY**distance
                voters[ancestor] += 1
        best = sorted(
            (-vote, each) for each, vote in votes.items() if voters[each] > 1 and each not in concepts
        )
        chosen += [(term, each) for _, each in best[:_ANCESTORS]]
    found = tables.concepts([each for _, each in chosen])
    keys = {each: fold(concept.name) for each, concept in found.items() if concept}
    return [Proposal(term, checksum(stems(keys[each])), keys[each]) for term, each in chosen if each in keys]
