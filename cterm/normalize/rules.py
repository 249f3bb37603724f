"""The rules that are not weighed, since no score makes up for them.

1. A contradiction is never accepted.
2. What only the name has, and is no default, is never `same`.
3. What only the term has makes the answer `broader`.
4. A short name stands for its concept only where something else speaks for that.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.normalize.compare import Comparison
from cterm.normalize.features import beginnings
from cterm.normalize.kinds import ANATOMY
from cterm.normalize.terms import Candidate, Term, Wording
from cterm.text.forms import FORM_DENIAL
from cterm.text.markers import QUALIFIERS, role_of
from cterm.text.spelling import is_other_noun
from cterm.text.words import fold, stems

# The highest confidence of a candidate that means something else, and of one that may.
WRONG, DOUBTFUL = 0.1, 0.45

_DENIED = re.compile(f"{FORM_DENIAL}$")
_RATIO = re.compile(r"(\w+)(?:[ -]to[ -]| ?[:/] ?|-)(\w+)(?: \w+)? (?:ratio|index|quotient)")
_RATIOS = frozenset(["ratio", "index", "quotient"])
_SYMBOL = re.compile(r"\b[a-z]+\d[\w.]*")
_PERCENTAGE = re.compile(r"[a-z]\d* ?%")
_ACRONYM = re.compile(r"[a-z]?[A-Z]\S?[A-Z]\S{0,3}")


class Doubt(NamedTuple):
    """Why a candidate is held back, and the highest confidence that it can have."""

    cap: float
    reason: str


class Support(NamedTuple):
    """What speaks for a candidate's concept, besides the name."""

    is_taught: bool  # labelled mentions have it
    is_in_document: bool
    is_word: bool  # the vocabulary writes the term in lower case


def relation(term: Term, candidate: Candidate, comparison: Comparison | None) -> str:
    """What the concept is to the term."""
    ways = {candidate.name.relation}
    if comparison and comparison.term_only:
        ways.add("broader")
    if comparison and comparison.name_only:
        ways.add("narrower")
    if comparison and term.wording and _is_other_thing(term.wording, comparison):
        ways.add("related")
    ways.discard("same")
    return "related" if len(ways) > 1 else ways.pop() if ways else "same"


def _is_other_thing(wording: Wording, comparison: Comparison) -> bool:
    """Whether the name lacks the term's head word, as "kidney" does for "kidney biopsy", or has another noun
    of its root, as a nurse is to nursing.
    """
    if wording.head is None:
        return False
    if wording.head in comparison.term_only:
        return wording.words[wording.head].broadening <= 0.5
    if wording.head not in comparison.pairs:
        return False
    other, kind = comparison.pairs[wording.head]
    return kind in ("form", "pattern") and is_other_noun(wording.written[wording.head], other)


def doubt(term: Term, candidate: Candidate, comparison: Comparison | None, support: Support) -> Doubt | None:
    """The first rule that holds a candidate back."""
    if term.wording is None and len(term.key) > 5:
        return None
    return next(_doubts(term, candidate, comparison, support), None)


def _doubts(
    term: Term, candidate: Candidate, comparison: Comparison | None, support: Support
) -> Iterator[Doubt]:
    if term.wording and comparison:
        yield from (Doubt(WRONG, reason) for reason in _denials(term, term.wording, candidate, comparison))
        yield from (
            Doubt(DOUBTFUL, reason) for reason in _contradictions(term, term.wording, candidate, comparison)
        )
        # Labelled mentions teach the ranker how far to trust other wordings of the concepts that they have.
        is_taught = support.is_taught and len(term.wording.words) > 1 and comparison.term_cover >= 0.3
        yield from (
            Doubt(DOUBTFUL, reason)
            for reason in _one_sided(term, term.wording, candidate, comparison, is_taught)
        )
    elif term.wording and not support.is_taught:
        yield Doubt(DOUBTFUL, "only the document links the two")
    if not (support.is_in_document or candidate.mentions):
        yield from (Doubt(DOUBTFUL, reason) for reason in _short_names(term, candidate, comparison, support))


def _denials(term: Term, wording: Wording, candidate: Candidate, comparison: Comparison) -> Iterator[str]:
    """Rule 1, where the term is certainly about something else."""
    for place in comparison.term_only:
        role, later = wording.words[place].role, range(place + 1, len(wording.words))
        # What a word negates follows it, unless it is a form's answer.
        if role == "changes" or (
            role == "negates" and (not later or set(later).difference(comparison.unmet))
        ):
            yield f'"{wording.written[place]}" makes the term something else'
    if comparison.term_only and _DENIED.search(term.key):
        yield "the term is a question answered no"
    if (
        not _RATIOS.isdisjoint(wording.places)
        and (ours := _RATIO.search(term.key))
        and ours[1] != ours[2]
        and candidate.concept
    ):
        theirs = _RATIO.search(candidate.name.key) or _RATIO.search(fold(candidate.concept.name))
        if theirs and (ours[1] == theirs[2] or ours[2] == theirs[1]):
            yield "the ratio is the other way up"


def _contradictions(
    term: Term, wording: Wording, candidate: Candidate, comparison: Comparison
) -> Iterator[str]:
    """Rule 1, where a number, letter, side or learned contrast tells the two apart."""
    if comparison.contrast:
        place, other = comparison.contrast
        yield f'"{wording.written[place]}" in place of "{other}" mostly makes another concept'
    for word in comparison.name_only:
        if word.role:
            yield f'the term lacks the name\'s "{word.stem}"'
    lost = {wording.words[place].stem for place in comparison.term_only}
    if wording.stems == candidate.name.stems:
        return
    ours, theirs = _markers(wording.stems), _markers(candidate.name.stems)
    if ours != theirs and set(ours) == set(theirs):
        yield "its numbers, letters or sides are in another order"
    if not lost:
        return
    if not lost.isdisjoint(ours) and candidate.concept:
        for marker in _markers(stems(fold(candidate.concept.name))):
            if marker not in ours:
                yield f'the concept\'s own name has "{marker}", which the term lacks'
    for symbol in _SYMBOL.findall(term.loose):
        if set() < lost.intersection(parts := set(stems(symbol))) < parts and len(symbol) <= 8:
            yield f'the name has only a part of "{symbol}"'
    if "%" in lost and _PERCENTAGE.search(term.key) and not re.search(r"\b[\d.]+ ?%", term.key):
        yield "the term is a percentage"
    items = [set(stems(item)) for item in term.loose.split(", ")] if lost - QUALIFIERS else []
    if sum([bool(item - lost) for item in items]) > 1 and any(
        item & lost - QUALIFIERS and item - lost for item in items
    ):
        yield "the name's words come from different items of a list"


def _markers(stems: list[str]) -> list[str]:
    return [stem for stem in stems if role_of(stem) == "marker"]


def _one_sided(
    term: Term, wording: Wording, candidate: Candidate, comparison: Comparison, is_taught: bool
) -> Iterator[str]:
    """Rules 2 and 3: a concept that says more is held back, and the term must be a kind of a broader one."""
    lost = [wording.words[place] for place in comparison.term_only]
    unknown = [word for word in lost if not (word.is_known or word.is_modifier or word.role)]
    if comparison.name_only and (unknown or not is_taught):
        stem = comparison.name_only[0].stem
        alike = [wording.written[place] for place, (other, _) in comparison.pairs.items() if other == stem]
        yield f'"{alike[0]}" may not mean "{stem}"' if alike else f'the term lacks the name\'s "{stem}"'
    if lost and all(map(role_of, candidate.name.stems)):
        yield "a side, letter or number is not broader than what it marks"
    concept = candidate.concept
    if concept and concept.types and concept.types[0] in ANATOMY and not all(word.role for word in lost):
        yield "a body part is not broader than what is said of it"
    if is_taught:
        return
    if unknown:
        yield f'the vocabulary does not know "{wording.written[wording.places[unknown[0].stem]]}"'
    if (
        concept
        and candidate.name.stems[-1] == "syndrome"
        and not re.search("syn|dis", term.key)
        and beginnings(term.key).isdisjoint(concept.beginnings)
    ):
        yield "a sign is not the syndrome that is named after it"


def _short_names(
    term: Term, candidate: Candidate, comparison: Comparison | None, support: Support
) -> Iterator[str]:
    """Rule 4. Rare diseases have thousands of acronyms, and text that has one mostly means something else."""
    name, concept, written_out = candidate.name, candidate.concept, term.mention.written_out
    if concept is None or not name.spellings:
        return
    is_acronym = all(map(_ACRONYM.fullmatch, name.spellings))
    is_short = len(term.key) <= 5 and term.key.isalpha()
    if (
        concept.is_rare
        and is_short
        and not term.is_written_out
        and (comparison or (is_acronym and not name.is_preferred))
    ):
        yield "only a short name of a rare disease links the two"
    if concept.is_rare and term.is_written_out and written_out and written_out.origin == "vocabulary":
        yield "only a short name of a rare disease links the two"
    is_plain = (
        support.is_word and term.text.strip()[1:].islower() and (term.mention.around or not name.is_preferred)
    )
    if is_plain and (is_acronym or (is_short and concept.name.count(" ") >= 4)):
        yield "the term is a plain word, and the name a short form"
    if (
        comparison
        and comparison.term_only
        and is_acronym
        and not name.is_preferred
        and (concept.is_rare or not any(each in term.text for each in name.spellings))
    ):
        yield f'only the short form "{name.spellings[0]}" links the two'
