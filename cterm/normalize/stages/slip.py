"""The `slip` stage: the term is a name, or has a name's words, once one stroke of the keys is mended."""

from collections.abc import Sequence
from itertools import compress

from cterm.db.key_filter import letter_sums
from cterm.normalize.tables import Tables
from cterm.normalize.terms import Proposal, Term
from cterm.text.spelling import turned
from cterm.text.words import checksum, stems

# Shorter words are symbols as often as not: "ck" is no slip for "kc".
_SHORTEST_WORD, _SHORTEST_KEY = 5, 9
# A known word is a slip only for one that is about 20 times as common.
_RARER = 3.0


def propose_turned(terms: Sequence[Term], tables: Tables) -> list[Proposal]:
    """The keys that a term is with two neighbouring characters turned round, one of which may be a blank."""
    long = [term for term in terms if len(term.key) >= _SHORTEST_KEY and not term.candidates]
    likely = compress(long, tables.filter.holds(letter_sums([term.key for term in long])).tolist())
    guesses = [(term, key, stems(key)) for term in likely for key in tables.filter.among(turned(term.key))]
    words = tables.words([stem for _, _, each in guesses for stem in each])
    proposals = []
    for term, key, theirs in guesses:
        if wording := term.wording:
            old = [word for word in wording.words if word.stem not in theirs]
            new = [words[stem] for stem in theirs if stem not in wording.places]
            is_one_word = len(old) == len(new) == 1
            if old and new and (len(new[0].stem) >= _SHORTEST_WORD or not is_one_word):
                rarest = max(old, key=lambda word: (not word.is_known, word.weight))
                if not rarest.is_known or rarest.weight >= min(word.weight for word in new) + _RARER:
                    proposals.append(Proposal(term, checksum(theirs), key))
    return proposals


def propose(terms: Sequence[Term], _: Tables) -> list[Proposal]:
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
