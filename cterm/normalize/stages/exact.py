"""The `exact` stage: the term's key is a name's, or a labelled mention's."""

from collections.abc import Sequence
from itertools import compress

from cterm.db.key_filter import digests
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum, stems


def propose(terms: Sequence[Term], keys: Sequence[str], tables: Tables) -> list[Proposal]:
    """Each term's key itself."""
    likely = compress(zip(terms, keys, strict=True), tables.filter.holds(digests(keys)).tolist())
    return [Proposal(term, checksum(stems(key)), key) for term, key in likely]
