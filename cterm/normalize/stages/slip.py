"""The `slip` stage: the term has a name's words once one that the vocabulary lacks is mended."""

from collections.abc import Sequence

from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum


def propose(terms: Sequence[Term]) -> list[Proposal]:
    """Every name that one mended word leads to."""
    return [
        Proposal(term, checksum(other if each == word.stem else each for each in term.wording.stems))
        for term in terms
        if term.wording
        for word in term.wording.words
        if word.look_alikes and not word.is_known
        for other, link in word.look_alikes.items()
        if link.kind in ("slip", "typo")
    ]
