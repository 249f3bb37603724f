"""The whole phrase of a disorder: its name with its side, site, stage and course, or its item of a list."""

import re
from collections.abc import Iterator
from functools import lru_cache

from cterm.normalize.coding.word_lists import word_lists
from cterm.text.assertion import Note
from cterm.text.clauses import CLAUSE_WORDS, Sentence
from cterm.text.markers import QUALIFIERS, role_of
from cterm.text.sentences import BULLET
from cterm.text.words import stem

_NUMBER = r"(?:[0-5]|i{1,3}|iv|v|one|two|three|four)[a-d]?"
_STAGE = rf"(?:type|stage|grade|class) ?g?{_NUMBER}\b(?![./]\d)"
_STAGE_BEFORE = re.compile(rf"(?i)\b(?:{_STAGE}|(?:first|second|third|1st|2nd|3rd)[ -]degree)[ -]\Z")
_STAGE_AFTER = re.compile(rf"(?i)(?:,| -)? ?{_STAGE}| \({_STAGE}\)|(?<=[a-z]) (?-i:[ABC])(?![\w/&:.-]\S|\w)")
_WORD_BEFORE = re.compile(r"(?<![\w/'’])(?<![Nn]on[ -])([^\W\d_]+|[CTLS]\d\d?)(?:[ -]\x1f*)\Z")
_WORD_AFTER = re.compile(r"[ -]\x1f*([^\W\d_]+|[CTLS]\d\d?)(?![\w/'’])")
_TOWARDS = re.compile(
    r"(?i) \x1f*(?:of|in|on|to|at|over|involving|affecting)(?: \x1f*(?:the|his|her|their|my|your))?\b"
)
_TRAILER = re.compile(
    r"(?i)(?:,| [-–]|(?P<open> \()) ?(?P<word>[a-z]+)(?: sided?)?(?(open)\)|(?= *(?:[.,;:\n]|$)))"
    r"| (?P<both>bilaterally)"
)
_ADJECTIVE = re.compile(r"\w{3,}(?:al|ic|ar|ary|ory|ous|ive)")
# They tell a part of a site, and are no site alone.
_PARTS = frozenset(
    ["low", "mid", "index", "ring", "middle", "little", "big", "great", "lobe", "both", "inner", "outer"]
)
_SIDES = frozenset(["r", "l", "rt", "lt", "bilat"])
# These tell no kind of a disorder, and a coder could misread them: a small infarct is not the small bowel's.
_IDLE = frozenset(
    ["known", "new", "recent", "several", "initial", "small", "large", "minimal", "significant"]
)
_LONGEST = 5
_ITEM_ENDS = frozenset(
    [",", ";", ":", "(", ")", "-", "–", "—", "?", "with", "and", "or", "for", "after", "also"]
)
_LONGEST_ITEM = 12


def phrase_of(note: Note, start: int, end: int, sites: set[int], barred: set[int]) -> tuple[int, int]:
    """The ends of a name's phrase. `sites` has the starts of body parts' words, and `barred` of others'."""
    text, (first, last) = note.text, note.sentence(start)
    for _ in range(_LONGEST):
        found = _STAGE_BEFORE.search(text, max(first, start - 20), start) or _WORD_BEFORE.search(
            text, max(first, start - 30), start
        )
        if not found or found.start() in barred:
            break
        is_modifier = found.re is _STAGE_BEFORE or found.start() in sites or _modifies(found[1])
        if not is_modifier or note.triggers.asserts(found[0].strip(" -\x1f")):
            break
        start = found.start()
    for _ in range(_LONGEST):
        if (found := _STAGE_AFTER.match(text, end, last)) or (
            (found := _TRAILER.match(text, end, last + 1)) and (found["both"] or _is_attribute(found["word"]))
        ):
            end = found.end()
        elif (stop := _site_end(text, end, last, sites, barred)) > end:
            end = stop
        else:
            break
    return start, end


def _site_end(text: str, end: int, last: int, sites: set[int], barred: set[int]) -> int:
    """Where "of the left ankle" ends, or a bare "R knee"."""
    towards = _TOWARDS.match(text, end, last)
    place, is_sited = towards.end() if towards else end, bool(towards)
    for _ in range(_LONGEST + 1):
        found = _WORD_AFTER.match(text, place, last)
        if not found or found.start(1) in barred:
            break
        is_sited = (
            is_sited
            or word_lists().attributes.get(stem(found[1].lower())) == "side"
            or found[1].lower() in _SIDES
        )
        if found.start(1) in sites and is_sited:
            end = found.end()
        elif not _modifies(found[1]):
            break
        place = found.end()
    return end


def _is_attribute(word: str) -> bool:
    return stem(word.lower()) in word_lists().attributes or word in ("R", "L")


@lru_cache(maxsize=20_000)
def _modifies(word: str) -> bool:
    lower = word.lower()
    if role_of(lower) in ("negates", "changes") or lower in _IDLE:
        return False
    is_listed = lower in QUALIFIERS or lower in _PARTS or (lower in _SIDES and word != "l")
    is_level = word[1:].isdigit()
    return is_listed or is_level or _is_attribute(word) or bool(_ADJECTIVE.fullmatch(lower))


def items_of(note: Note, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The pieces of a list's line that have no verb, without the triggers that govern them."""
    bullet = BULLET.match(note.text, start, end)
    start = bullet.end() if bullet else start
    while start < end:
        stop = min(note.sentence(start)[1], end)
        yield from _pieces(note.clause(start, start + 1), start, stop)
        start = stop


def _pieces(sentence: Sentence, start: int, end: int) -> Iterator[tuple[int, int]]:
    first, stop = sentence.at(start), sentence.at(end)
    cuts = {
        place
        for cue in sentence.cues_in(first, stop)
        if cue.trigger.forward.keys() - {"carries", "taken", "tells", "changed"}
        or cue.trigger.backward.keys() - {"carries", "tells", "changed"}
        if cue.words not in ("new", "non")
        for place in range(cue.first, cue.stop)
    }
    opening = first
    for place in range(first, stop + 1):
        if place < stop and sentence.tokens[place] in CLAUSE_WORDS:
            return
        if place == stop or place in cuts or sentence.tokens[place] in _ITEM_ENDS:
            if 0 < place - opening <= _LONGEST_ITEM:
                yield sentence.starts[opening], sentence.starts[place - 1] + len(sentence.tokens[place - 1])
            opening = place + 1
