"""The `document` stage: a name in the term's own document stands in brackets beside it, or could be its long
form.
"""

import re
from collections.abc import Sequence

from cterm.normalize.tables import Tables
from cterm.normalize.terms import Proposal, Term
from cterm.text.words import checksum, stems

_ACRONYM = re.compile(r"[^ A-Z]*[A-Z][^ A-Z]*[A-Z][^ ]*")


def propose(terms: Sequence[Term], _: Tables) -> list[Proposal]:
    """Those names of each term's passage."""
    proposals = []
    for term in terms:
        if around := term.mention.around:
            keys = [around.beside] if around.beside else []
            letters = re.sub("s$|[^a-z]", "", term.mention.text.lower())
            if 2 <= len(letters) <= 6 and _ACRONYM.fullmatch(term.mention.text):
                spelled_out = re.compile(letters[0] + "".join(f"[^{each}]*{each}" for each in letters[1:]))
                keys += filter(spelled_out.match, around.named)
            proposals += [Proposal(term, checksum(stems(key)), key) for key in keys]
    return proposals
