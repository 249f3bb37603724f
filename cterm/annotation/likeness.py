"""Whether a span is meant as a name, or only looks like one."""

import re
from functools import cache

from cterm.annotation.runs import SIDES
from cterm.annotation.spans import Notes, Span
from cterm.normalize.asserted import are_disorders
from cterm.normalize.kinds import DISORDERS
from cterm.normalize.tables import Concept, Name
from cterm.resources import resource
from cterm.text.spelling import mistake, shared_ends
from cterm.text.words import fold, stems

_LEAST_RESEMBLANCE = 0.65
# What a list may have as an item, where a body part or a substance may only be a part of a name.
WHOLE = frozenset([*DISORDERS, "T060", "T061"])
_LINKING = re.compile(r"\b(?:and|or|is|are|at|by|for|to)\b")
_TWO_CAPITALS = re.compile("[A-Z].*[A-Z]")
_PREFIX = re.compile(r"(?i)\b(?:pre|post|peri|sub|supra|intra|extra|inter|retro|para)-\Z")
_DESCRIBES = re.compile(r"(?:ic|al|ar)$")
_NOUN = re.compile(r" (?!(?:and|or|in|on|of|at|to|for|with|is|are|was|were|but|since)\b)[a-z]")
_VERB_OR_ADJECTIVE = re.compile(r"(?:ic|al|[ao]ry|ed|ates?|ive|ous|ly|ent|ant)$")


def is_plain(span: Span) -> bool:
    """Whether a span is an ordinary word, or too short to be a name."""
    return span.term.lower() in plain_words() or (span.end - span.start < 3 and span.way != "written out")


def could_be(term: str, name: Name, concept: Concept | None) -> bool:
    """Whether some words may be meant as a name that has their checksum, or nearly."""
    key = fold(term)
    if concept is None or (_is_short_form(name.spellings) and not _TWO_CAPITALS.search(term)):
        return False
    if name.key == key:
        return True
    if " " in key or not key.isalpha():  # "fever and rheumatic pains" has the words of rheumatic fever
        return not key.startswith("no ") and set(_LINKING.findall(key)).issubset(_LINKING.findall(name.key))
    if name.stems == stems(key):
        return not name.stems[0].isdigit()
    if name.key in plain_words():
        return False
    own, other = stems(key)[0], name.stems[0]
    error = mistake(own, other, shared_ends(own, other)[0])
    return error == "slip" or (error == "typo" and not key.endswith("ing")) or _is_derived(key, concept)


def _is_short_form(spellings: list[str]) -> bool:
    """Capitals tell a short form from a word, so such a name is not found in another case."""
    return bool(spellings) and all(
        len(each) <= 8 and " " not in each.rstrip(" 0123456789") and _TWO_CAPITALS.search(each)
        for each in spellings
    )


def _is_derived(word: str, concept: Concept) -> bool:
    """Alone, "lethargic" is lethargy, but "respiratory" is no respiration and "falling" no falls."""
    is_noun = not _VERB_OR_ADJECTIVE.search(word) and not WHOLE.isdisjoint(concept.types)
    return not word.endswith("ing") and (is_noun or are_disorders(concept.types))


def is_name(span: Span) -> bool:
    """Whether a span is its answer's name. Short spans are legion, and some resemble one by chance."""
    answer = span.answer
    is_guess = answer.stage == "approximate" and (
        answer.confidence < _LEAST_RESEMBLANCE or not (answer.relation == "same" or answer.unmatched_words)
    )
    is_other = answer.concept is None or (
        answer.stage in ("approximate", "edit")
        and span.way == "varied"
        and span.term.isalpha()
        and not _is_derived(span.term, answer.concept)
    )
    is_other |= _is_short_form([answer.matched_name or ""]) and not _TWO_CAPITALS.search(span.term)
    return not is_other and SIDES.issuperset(answer.unmatched_words) and not is_guess


def is_cut_off(span: Span, batch: Notes) -> bool:
    """Whether words that are no exact name are cut from a longer phrase: "pain in the lumbar [region]"."""
    if span.answer.stage == "exact" or " " not in span.term:
        return False
    text = batch.notes[span.note].text
    is_adjective = _DESCRIBES.search(span.term) and _NOUN.match(text, span.end)
    is_prefixed = _PREFIX.search(text, max(span.start - 7, 0), span.start)
    return bool(
        is_adjective or is_prefixed or (span.way == "varied" and text[span.end : span.end + 1] == "-")
    )


@cache
def plain_words() -> frozenset[str]:
    """Words that a vocabulary may have as names, and that a note nearly always means otherwise."""
    text = resource("data", "notes", "plain_words.txt").read_text(encoding="utf-8")
    return frozenset(word + ending for word in re.findall(r"(?m)^[a-z ]+$", text) for ending in ("", "s"))
