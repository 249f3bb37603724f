"""What governs each place of a note: the heading of its section, and the lead-in over its list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.text.sentences import BULLET
from cterm.text.triggers import ASSERTED, Triggers, Words, tokens_of

# A label at a line's start, or a short line that stands alone.
_HEADING = re.compile(
    r"[ \t#*_=\[<-]*(?:[IVX\d]{1,3}[.)] +)?(?P<title>[A-Za-z][\w /&,'’-]{0,60}?)(?: ?\([^()\n]{0,40}\))?"
    r"[ \t*_=\]>-]*(?:(?P<colon>:| [-–] |(?<=\b[SOAP])[.)] )[ \t*_]*|$)"
)
_LABEL = re.compile(r"(?:(?<=[.;\]|] )|(?<=  )|(?<=\t))([A-Z][A-Za-z /&-]{0,40})$|\b([A-Z][A-Z /&-]{1,40})$")
_SENTENCE = re.compile(r"(?i)\W*(?:the patient|patient|pt|he|she|they|i|we|you)\b")
_CLOSING = re.compile(r"(?::|\b(?:the following|these \w+|below))[ \t*_]*$")
# A heading with words around a known one is short: "Current outpatient medications".
_LONGEST = 5
# Inside these, a heading with text on its line is a detail of one problem.
_OUTER = ("assessment", "plan")


class Place(NamedTuple):
    """What holds from `start` on."""

    start: int
    title: str | None = None  # the nearest heading
    kind: str = ""  # that of the section
    leads: tuple[tuple[int, int], ...] = ()  # the lead-ins over it, whose own triggers reach it
    body: int = 0  # where the text after the heading starts


class _Lead(NamedTuple):
    span: tuple[int, int]
    style: tuple[int, str]  # its own indent and bullet
    items: tuple[int, str] | None = None  # those of its first item


def places_of(text: str, triggers: Triggers) -> list[Place]:
    """Each place where something changes, in order."""
    places, section, inline = [Place(0)], Place(0), None
    leads: list[_Lead] = []
    start, after_blank = 0, False
    for line in text.split("\n"):
        if line.strip(" \t-=_*|"):
            style = style_of(line)
            title, kind, body = _heading(line, triggers)
            is_alone = not line[body:].strip()
            leads = [] if kind else list(_still_open(leads, line, style, bool(title and body), after_blank))
            if inline and (title or after_blank or not _goes_on(style, inline[1], section.kind)):
                inline = None
            if kind and not is_alone and _is_brief(kind, section.kind):
                inline = Place(start, title, kind, body=start + body), style
                section = section if section.kind in _OUTER else Place(start, title)
            elif kind:
                section = Place(start, title, kind, body=start + body)
            elif title and body and not (style[1] or leads) and _replaces(section.kind, title, is_alone):
                section = Place(start, title, body=start + body)
            place = (inline[0] if inline else section)._replace(start=start)
            if leads:
                place = place._replace(leads=tuple(each.span for each in leads))
            places.append(place)
            for label in _labels(line, start, body, triggers):
                places.append(label)
                if _is_brief(label.kind, section.kind):
                    inline, section = (label, style), section if section.kind in _OUTER else Place(start)
                else:
                    inline, section = None, label
            is_known = kind and tokens_of(title) in triggers.sections
            if (
                not is_known and is_alone
                if kind
                else _CLOSING.search(line[-40:]) or (is_alone and line.isupper())
            ):
                leads = [*leads[-2:], _Lead((start, start + len(line.rstrip(" \t*_:"))), style)]
        after_blank = not line.strip()
        start += len(line) + 1
    return places


def style_of(line: str) -> tuple[int, str]:
    """A line's indent, and its bullet: a sign, 1 for any number, or none."""
    bullet = BULLET.match(line)
    mark = "" if not bullet else "#" if bullet[1] else "1" if bullet[2] else bullet[0].strip()
    return len(line) - len(line.lstrip()), mark


def _heading(line: str, triggers: Triggers) -> tuple[str, str, int]:
    """A line's title, its kind of section if it is a known one, and where the rest starts."""
    found = _HEADING.match(line)
    if not found:
        return "", "", 0
    title, colon = found["title"].strip(), found["colon"]
    words = tokens_of(title)
    is_marked = colon == ":" or (not colon and (title.isupper() or line.lstrip()[0] in "#*=["))
    kind = triggers.sections.get(words, "")
    if len(title) <= 3 and not (title[0].isupper() and (colon or title.isupper())):
        kind = ""
    if not kind and (is_marked or (not colon and title.istitle())) and len(words) <= _LONGEST:
        kind = _kind_within(words, triggers)
    if not colon and BULLET.match(line) and line.lstrip()[0] not in "#*" and not title.isupper():
        kind = ""
    return (title, kind, found.end()) if kind or is_marked else ("", "", 0)


def _kind_within(words: Words, triggers: Triggers) -> str:
    """The kind of the longest known heading that ends or opens some words. Initials count only alone."""
    for size in range(len(words) - 1, 0, -1):
        for part in (words[-size:], words[:size]):
            kind = triggers.sections.get(part)
            is_opening = part != words[-size:]
            if (
                kind
                and len(part[0]) + size > 4
                and not (is_opening and (kind == "story" or words[size] == "of"))
            ):
                return kind
    return ""


def _labels(line: str, start: int, body: int, triggers: Triggers) -> Iterator[Place]:
    """The known headings in the middle of a line."""
    colon = body
    while (colon := line.find(":", colon + 1)) > 0:
        if found := _LABEL.search(line, max(body, colon - 45), colon):
            title = (found[1] or found[2]).strip()
            words = tokens_of(title)
            if kind := triggers.sections.get(words) or _kind_within(words[-_LONGEST:], triggers):
                yield Place(start + found.start(), title, kind, body=start + colon + 1)


def _is_brief(kind: str, outer: str) -> bool:
    """Whether a heading with text on its line speaks only of that line, and of a list under it."""
    return kind in (*ASSERTED, "medications", "problems", "complaint") or (
        outer in _OUTER and kind not in _OUTER
    )


def _goes_on(style: tuple[int, str], heading: tuple[int, str], outer: str) -> bool:
    return style[0] > heading[0] or (bool(style[1]) and not heading[1] and outer not in _OUTER)


def _replaces(kind: str, title: str, is_alone: bool) -> bool:
    """An unknown heading is a part of an assessment or an examination. It ends a history only if it stands out."""
    return not kind or (
        kind in (*ASSERTED, "medications") and is_alone and title.isupper() and len(title) > 6
    )


def _still_open(
    leads: list[_Lead], line: str, style: tuple[int, str], has_label: bool, after_blank: bool
) -> Iterator[_Lead]:
    """A list goes on while its lines look like its first, or are indented under that."""
    for lead in leads:
        first = lead.items or style
        is_item = style[1] == first[1] and style[0] >= first[0] and (first != lead.style or not first[1])
        if first == (lead.style[0], ""):  # nothing marks the items, so they must be bare words
            is_item &= not (has_label or _SENTENCE.match(line) or (after_blank and lead.items))
        if not (is_item or style[0] > first[0]):
            return
        yield lead._replace(items=first)
