"""The `reorder` stage: a name has the term's words but for their order, function words and plurals."""

from collections.abc import Sequence

from cterm.normalize.tables import Tables
from cterm.normalize.terms import Proposal, Term, likely
from cterm.text.words import checksum


def propose(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """Every name with a term's checksum."""
    return likely(
        [
            Proposal(term, checksum(term.wording.stems))
            for term in terms
            if term.wording and term.wording.stems
        ],
        tables,
    )
