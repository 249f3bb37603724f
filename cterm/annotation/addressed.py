"""Which of a note's problems were assessed or treated at the visit."""

import re
from collections.abc import Sequence

from cterm.annotation.phrases import CLAUSE_WORDS
from cterm.annotation.spans import Span
from cterm.text.assertion import Note
from cterm.text.sections import Place, style_of
from cterm.text.sentences import BULLET
from cterm.text.triggers import EARLIER, tokens_of

ASSESSING = ("assessment", "plan")
_CLOSED = re.compile(r"[ *_]*(?:[.,;:(\n/–—-]|$)")
_CAUSE = re.compile(r"(?i)(?:due to|secondary to|2/2|d/t|from|caused by|found to have) (?:an? )?\Z")
_PIECE_START = re.compile(r"[.:–—-][ *]+\Z")
# A heading has no more words than this that are neither its problems' nor triggers.
_OTHER_WORDS = 3


def addressed(note: Note, problems: Sequence[Span], mentions: Sequence[Span]) -> set[Span]:
    """The headings of the assessment or, if it has none, what its sentences say."""
    assessing = [each for each in mentions if note.place(each.start).kind in ASSESSING]
    heads = _heads(note, problems, assessing)
    cued = {each for each in problems if "assessed" in each.kinds and not each.kinds.intersection(EARLIER)}
    own = [each for each in problems if note.place(each.start).kind in ASSESSING]
    if heads:
        # "Regarding her diabetes, ..." is a heading too.
        return heads.intersection(problems) | {each for each in cued.intersection(own) if _opens(note, each)}
    told = {
        each for each in own if note.place(each.start).kind == "assessment" and not _is_background(note, each)
    }
    return told | cued.intersection(own) or cued or {each for each in own if not _is_background(note, each)}


def _heads(note: Note, problems: Sequence[Span], mentions: Sequence[Span]) -> set[Span]:
    """The disorders, certain or not, that head an item of the first kind that has any."""
    heads: set[Span] = set()
    lines: dict[Place, list[Span]] = {}
    for each in mentions:
        lines.setdefault(note.place(each.start), []).append(each)
    top = None
    for place, own in lines.items():
        style = style_of(note.text[place.start : place.start + 40]) if place.body <= place.start else None
        is_under = (
            top
            and style
            and top[1] in ("#", "1")
            and (style[1] != top[1] or style[0] > top[0] + 1)
            and style != (0, "")
        )
        found = [] if is_under else _in_line(note, place, own, problems)
        if found:
            top = top or style
            heads.update(found)
    return heads


def _in_line(note: Note, place: Place, mentions: list[Span], problems: Sequence[Span]) -> list[Span]:
    text, found = note.text, []
    start = max(place.start, place.body)
    bullet = BULLET.match(text, start)
    start, others = bullet.end() if bullet else start, 0
    for each in mentions:
        gap = text[min(start, each.start) : each.start]
        if not each.is_problem:
            if each.answer.attributes:  # an order or a result
                break
            continue
        tokens = tokens_of(gap)
        cued = {at for first, stop, _ in note.triggers.among(tokens) for at in range(first, stop)}
        words = [word for at, word in enumerate(tokens) if at not in cued and word[0].isalnum()]
        is_caused = bool(found and _CAUSE.search(gap))
        is_numbered = bool(found and re.fullmatch(r"[.;]? +\(?\d\d?[.)] +", gap))
        others = 0 if is_numbered else others + len([word for word in words if word not in ("and", "with")])
        is_prose = not CLAUSE_WORDS.isdisjoint(tokens) or "for" in words or (not found and "with" in words)
        is_prose |= not found and any(word[0].isdigit() for word in words)
        # After a stop or a colon, only a piece that is all a problem.
        is_later = bool(re.search(r"[.:]\s| [-–—] ", gap))
        is_closed = bool(_CLOSED.match(text, each.end))
        if not (is_caused or is_numbered) and (is_prose or others > _OTHER_WORDS):
            later = re.search(r"(?:^|\s)\d\d?[.)] +\Z", gap)  # a list that runs on in one line
            if not later:
                start = each.end
                others = _OTHER_WORDS + 1
                continue
            others = 0
        elif (
            is_later
            and not (is_caused or is_numbered)
            and not (is_closed and _PIECE_START.search(gap) or each.kinds)
        ):
            start = each.end
            continue
        if place.kind == "assessment" or is_closed:
            found.append(each)
        start = each.end
    return found


def _opens(note: Note, mention: Span) -> bool:
    sentence = note.clause(mention.start, mention.end)
    return sentence.at(mention.start) <= 5 and sentence.token(0) in ("regarding", "in", "with", "as", "for")


def _is_background(note: Note, mention: Span) -> bool:
    """Whether a mention is of the history, as all are before "presents with"."""
    sentence = note.clause(mention.start, mention.end)
    later = sentence.cues_in(sentence.at(mention.end), len(sentence.tokens))
    is_before = any(
        "now" in each.trigger.forward and each.words not in ("today", "now", "currently", "new")
        for each in later
    )
    return is_before or not mention.kinds.isdisjoint(EARLIER)
