"""The `edit` and `double_edit` stages: one learned pattern, or two in a row, turn the term into a key."""

from collections.abc import Sequence

from cterm.normalize.rewrites import Rewritten
from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum, stems


def propose(terms: Sequence[Term], rewritten: Sequence[Rewritten]) -> list[Proposal]:
    """The keys that the terms were rewritten to."""
    return [Proposal(terms[place], checksum(stems(key)), key, rewrites) for place, key, rewrites in rewritten]
