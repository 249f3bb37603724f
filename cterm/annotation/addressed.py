"""Which of a note's problems were assessed or treated at the visit."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from cterm.annotation.spans import Span
from cterm.annotation.symptoms import is_symptom
from cterm.settings import ICD10CM
from cterm.text.assertion import Note
from cterm.text.clauses import CLAUSE_WORDS, Sentence
from cterm.text.sections import Place, style_of
from cterm.text.sentences import BULLET
from cterm.text.triggers import EARLIER

ASSESSING = ("assessment", "plan")
CAUSE = re.compile(r"(?i)\b(?:due to|secondary to|2/2|d/t|caused by|found to have) (?:an? )?\Z")
_CLOSED = re.compile(r"[ *_]*(?:[.,;:(\n/–—-]|$)")
_NUMBERED = re.compile(r"(?i)(?:\s\(?\d\d?[.)]|\s#\d*|\bnumber \w+[,.:]) +\Z")
_SERVICE = re.compile(r"(?i) (?:clinic|team|service|unit|ward|specialist|nurse)\b")
_PARTING = (":", "-", "–", "—")
_ACTIONS = frozenset(["started", "changed", "held", "stopped", "assessed"])
# A heading has no more words before its problem that are neither another problem's nor triggers.
_OTHER_WORDS, _LONGEST_HEADING = 3, 30


def addressed(note: Note, problems: Sequence[Span], mentions: Sequence[Span]) -> set[Span]:
    """The headings of the assessment or, if it has none, what its sentences say."""
    own = [each for each in problems if note.place(each.start).kind in ASSESSING]
    # "Regarding her diabetes, ..." is a heading too.
    fronted = {each for each in own if "assessed" in each.kinds and _is_fronted(note, each)}
    if heads := set(_heads(note, mentions)):
        return heads.intersection(problems) | fronted
    present = [each for each in problems if not _is_background(note, each)]
    told = [each for each in present if note.place(each.start).kind in ASSESSING]
    if any(place.kind == "assessment" for place in note.places):
        return {each for each in told if note.place(each.start).kind == "assessment"} | fronted or set(told)
    fronted |= {
        each
        for each in present
        if _is_label(note, each) or ("assessed" in each.kinds and _is_fronted(note, each))
    }
    if concluded := {each for each in present if "concluded" in each.kinds}:
        return concluded.union(told, fronted)
    # With no assessment, a note that treats the patient is all about this visit.
    treats = told or any(not _ACTIONS.isdisjoint(each.kinds) for each in mentions if each.is_the_patients)
    found = [each for each in present if treats and _is_diagnosis(note, each)]
    return {each for each in found if "assessed" in each.kinds or not is_symptom(each.answer)} | fronted


def _is_label(note: Note, mention: Span) -> bool:
    """Whether a problem heads a remark outside any section: "Obesity: counseled on diet"."""
    sentence = note.clause(*mention.ends)
    closing = sentence.at(mention.end)
    is_remark = sentence.token(closing) == ":" and len(sentence.tokens) > closing + 2
    return is_remark and not (
        sentence.at(mention.start) or note.place(mention.start).kind or is_symptom(mention.answer)
    )


def _is_diagnosis(note: Note, mention: Span) -> bool:
    """Whether a mention is no finding in passing, no name of a clinic, and has a code if any has."""
    lacks_code = ICD10CM in (mention.answer.coded or ()) and not mention.answer.best_codes(ICD10CM)
    is_listed = note.place(mention.start).kind in ("findings", "social", "problems")
    return not (lacks_code or is_listed or _SERVICE.match(note.text, mention.end))


def _heads(note: Note, mentions: Sequence[Span]) -> Iterator[Span]:
    """The problems, certain or not, that head an item. What is under a numbered item is its detail."""
    top = None
    for place, own in groupby(mentions, key=lambda each: note.place(each.start)):
        style = style_of(note.text[place.start : place.start + 40]) if place.body <= place.start else None
        is_under = top and style and top[1] in ("#", "1") and style not in (top, (0, "")) and style[1] != "#"
        if place.kind in ASSESSING and not is_under and (found := _in_line(note, place, list(own))):
            top = top or style
            yield from found


def _in_line(note: Note, place: Place, mentions: list[Span]) -> list[Span]:
    body = max(place.start, place.body)
    body = bullet.end() if (bullet := BULLET.match(note.text, body)) else body
    found: list[Span] = []
    for each in mentions:
        sentence = note.clause(each.start, each.end)
        first, opening = sentence.at(body), sentence.at(each.start)
        if not each.is_problem or opening - first > _LONGEST_HEADING:
            continue
        piece = max([first, *(at + 1 for at in range(first, opening) if sentence.tokens[at] in _PARTING)])
        before = note.text[max(body, sentence.starts[piece] - 20) : sentence.starts[piece]]
        words = _other_words(sentence, piece, opening, mentions)
        if _NUMBERED.search(note.text, max(body - 1, each.start - 20), each.start):
            words, opens = [], True
        else:
            opens = not re.search(r"\w", before) or bool(_NUMBERED.search(f" {before}"))
        if found and CAUSE.search(note.text, found[-1].end, each.start) and found[-1].end > sentence.start:
            found.append(each)
        elif words is not None and (place.kind == "assessment" or _CLOSED.match(note.text, each.end)):
            # After a stop or a colon, only a diagnosis that is no part of a sentence.
            is_bare = not words and CLAUSE_WORDS.isdisjoint(
                sentence.tokens[opening : opening + _LONGEST_HEADING]
            )
            if opens or (is_bare and not (found and is_symptom(each.answer))):
                found.append(each)
    return found


def _other_words(sentence: Sentence, first: int, stop: int, mentions: list[Span]) -> list[str] | None:
    """Those before a problem that are no triggers and no other problem's. None if they are a sentence's."""
    taken = {at for cue in sentence.cues_in(first, stop) for at in range(cue.first, cue.stop)}
    for each in mentions:
        if sentence.starts[first] <= each.start < sentence.starts[stop]:
            if each.is_problem:
                taken.update(range(sentence.at(each.start), sentence.at(each.end)))
            elif each.answer.attributes:  # an order or a result
                return None
    words = [sentence.tokens[at] for at in range(first, stop) if at not in taken]
    others = [each for each in words if each not in ("and", "with")]
    # "65M with COPD" sums the patient up.
    is_summary = bool(others) and first not in taken and ("with" in words or others[0][0].isdigit())
    is_sentence = "for" in words or not CLAUSE_WORDS.isdisjoint(sentence.tokens[first:stop])
    return None if is_summary or is_sentence or len(others) > _OTHER_WORDS else others


def _is_fronted(note: Note, mention: Span) -> bool:
    sentence = note.clause(mention.start, mention.end)
    return sentence.at(mention.start) <= 5 and sentence.has("assessed", 0, 1)


def _is_background(note: Note, mention: Span) -> bool:
    """Whether a mention is of the history, as all are between "with" and "presents with"."""
    sentence = note.clause(mention.start, mention.end)
    opening = sentence.at(mention.start)
    later = sentence.cues_in(sentence.at(mention.end), opening + _LONGEST_HEADING)
    comes = any(
        "now" in each.trigger.forward and each.words not in ("today", "now", "currently", "new")
        for each in later
    )
    return (comes and "with" in sentence.tokens[:opening]) or not mention.kinds.isdisjoint(EARLIER)
