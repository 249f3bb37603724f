"""The `exact` stage: the term's key is a name's, or a labelled mention's."""

from collections.abc import Sequence

from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum, stems


def propose(terms: Sequence[Term], keys: Sequence[str]) -> list[Proposal]:
    """Each term's key itself."""
    return [Proposal(term, checksum(stems(key)), key) for term, key in zip(terms, keys, strict=True)]
