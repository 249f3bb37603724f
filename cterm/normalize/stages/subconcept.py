"""The `subconcept` stage: a name has the same subconcepts as the term, and at least two (Kate 2021)."""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement

from cterm.normalize.tables import Tables
from cterm.normalize.terms import Proposal, Term
from cterm.records import SEPARATOR
from cterm.text.words import checksum, stems, word_runs

# As the macros `plain_words` and `is_subconcept`, by which the build signs the names.
_PLAIN_WORD, _MOST_CONCEPTS = re.compile(r"[^ ,;]+"), 10


def propose(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """The names whose signatures meet a term's."""
    words = [_PLAIN_WORD.findall(term.loose) for term in terms]
    runs = [set(word_runs(each)) if len(each) > 1 else set() for each in words]
    concepts = tables.concepts_named([run for each in runs for run in each])
    signed = []
    for term, each in zip(terms, runs, strict=True):
        parts = sorted(run for run in each if 0 < len(concepts.get(run, ())) <= _MOST_CONCEPTS)
        if len(sets := {concepts[part] for part in parts}) >= 2:
            members = frozenset().union(*sets)
            anchors = list(map(SEPARATOR.join, combinations_with_replacement(sorted(members), 2)))
            signed.append((term, tuple(parts), sets, members, anchors))
    signatures = tables.signatures(
        tables.filter.among([anchor for *_, anchors in signed for anchor in anchors])
    )
    return [
        Proposal(term, checksum(stems(key)), key, parts=parts)
        for term, parts, sets, members, anchors in signed
        for anchor in anchors
        for key, theirs in signatures.get(anchor, ())
        if all(ids & members for ids in theirs) and all(any(ours & ids for ids in theirs) for ours in sets)
    ]
