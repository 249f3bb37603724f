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
_CAPITAL, _PLAIN = re.compile(r"(?<![^\s.;|\]])[A-Z]"), re.compile(r"[A-Za-z /&'’-]+")
_PARTED = re.compile(r"(?:[.;|\] ] |\t)\Z")
_HASHED, _PROBLEM = re.compile(r"(?m)^#+.{0,80}"), re.compile(r"#\d*\.? ?[A-Za-z]")
_SENTENCE = re.compile(r"(?i)\W*(?:the patient|patient|pt|he|she|they|i|we|you)\b")
_CLOSING = re.compile(r"(?::|\b(?:the following|these \w+|below))[ \t*_]*$")
# A heading with words around a known one is short: "Current outpatient medications".
_LONGEST = 5
# Inside these, a heading with text on its line is a detail of one problem.
_OUTER = ("assessment", "plan")
_LISTS = (*ASSERTED, "medications", "problems", "complaint")
# These are over when their list is, since much would be wrong if they went on.
_ONE_LIST = ("negated", "uncertain", "hypothetical", "allergy", "past")

Style = tuple[int, str]


class Place(NamedTuple):
    """What holds from `start` on."""

    start: int
    title: str | None = None  # the nearest heading
    kind: str = ""  # that of the section
    leads: tuple[tuple[int, int], ...] = ()  # the lead-ins over it, whose own triggers reach it
    body: int = 0  # where the text after the heading starts


class _Lead(NamedTuple):
    span: tuple[int, int]
    style: Style  # its own indent and bullet
    items: Style | None = None  # those of its first item


def places_of(text: str, triggers: Triggers) -> list[Place]:
    """Each place where something changes, in order."""
    # Where no known heading is in Markdown, a hash opens one of the assessment's problems.
    hashed = [_heading(each, triggers)[1] for each in _HASHED.findall(text)] if "#" in text else []
    reader, start = _Reader(triggers, has_hashed_problems=not any(set(hashed) - {"plan"})), 0
    for line in text.split("\n"):
        if line.strip(" \t-=_*|"):
            reader.read(line, start)
        reader.after_blank = not line.strip()
        start += len(line) + 1
    return reader.places


class _Reader:
    """What is open after the lines so far: a section, a brief one inside it, and lead-ins."""

    def __init__(self, triggers: Triggers, *, has_hashed_problems: bool) -> None:
        self._has_hashed_problems = has_hashed_problems
        self.places, self.after_blank = [Place(0)], False
        self._triggers, self._section, self._has_text = triggers, Place(0), False
        self._brief: tuple[Place, Style] | None = None
        self._leads: list[_Lead] = []

    def read(self, line: str, start: int) -> None:
        style, (title, kind, body) = style_of(line), _heading(line, self._triggers)
        is_alone, here = not line[body:].strip(), Place(start, title, kind, body=start + body)
        self._leads = (
            [] if kind else list(_still_open(self._leads, line, style, bool(title), self.after_blank))
        )
        if self._brief and (
            title or self.after_blank or not _goes_on(style, self._brief[1], self._section.kind)
        ):
            self._brief = None
        if kind:
            self._open(here, style, is_alone)
        elif (
            self._has_hashed_problems
            and self._section.kind not in (*_OUTER, *ASSERTED, "problems")
            and _PROBLEM.match(line)
        ):
            self._brief, self._section = None, Place(start, kind="assessment")
        elif self._is_over(title, style, is_alone):
            self._section = here if title else Place(start, self._section.title)
        self._has_text = not (kind and is_alone)
        place = self._brief[0] if self._brief else self._section
        self.places.append(place._replace(start=start, leads=tuple([each.span for each in self._leads])))
        for label in _labels(line, start, body, self._triggers):
            self._open(label, style, is_alone=False)
            self.places.append(label)
        # A heading may say more than its kind: "Discontinued medications".
        says_more = is_alone and title and tokens_of(title) not in self._triggers.sections
        if says_more or (not kind and _CLOSING.search(line[-40:])):
            self._leads = [*self._leads[-2:], _Lead((start, start + len(line.rstrip(" \t*_:"))), style)]

    def _open(self, heading: Place, style: Style, is_alone: bool) -> None:
        """A heading with text on its line may speak only of that line, and of a list under it."""
        is_inside = self._section.kind in _OUTER
        if not is_alone and (heading.kind in _LISTS or (is_inside and heading.kind not in _OUTER)):
            self._brief = heading, style
            self._section = self._section if is_inside else Place(heading.start, heading.title)
        else:
            self._brief, self._section = None, heading

    def _is_over(self, title: str, style: Style, is_alone: bool) -> bool:
        """An unknown heading is a part of most sections. It ends a history only if it stands out."""
        kind, is_heading = self._section.kind, bool(title) and not (style[1] or self._leads)
        if kind in _ONE_LIST:
            return (is_heading and (is_alone or kind != "allergy")) or (
                self.after_blank and self._has_text and not style[1]
            )
        return is_heading and (
            not kind or (kind in _LISTS and is_alone and title.isupper() and len(title) > 6)
        )


def style_of(line: str) -> Style:
    """A line's indent, and its bullet: a sign, 1 for any number, or none."""
    bullet = BULLET.match(line)
    mark = "" if not bullet else "#" if bullet[1] else "1" if bullet[2] else bullet[0].strip()
    return len(line) - len(line.lstrip()), mark


def _heading(line: str, triggers: Triggers) -> tuple[str, str, int]:
    """A line's title, its kind of section if it is a known one, and where the rest starts."""
    found = _HEADING.match(line)
    if not found:
        return "", "", 0
    title, colon, opening = found["title"].strip(), found["colon"], line.lstrip()[0]
    words = tokens_of(title.rstrip(" 0123456789") if colon == ":" and " " in title else title)  # "Dx 2:"
    is_marked = colon == ":" or (not colon and (title.isupper() or opening in "#*=["))
    is_item = not colon and BULLET.match(line) and opening not in "#*" and not title.isupper()
    # "All" and "A" are words too.
    is_word = len(title) <= 3 and not (title[0].isupper() and (colon or title.isupper()))
    kind = "" if is_item or is_word else triggers.sections.get(words, "")
    is_titled = not (colon or is_item) and (title.istitle() or title.partition(" ")[0].isupper())
    if not kind and (is_marked or is_titled) and len(words) <= _LONGEST:
        kind = _kind_within(words, triggers)
    return (title, kind, found.end()) if kind or is_marked else ("", "", 0)


def _kind_within(words: Words, triggers: Triggers) -> str:
    """The kind of the longest known heading that ends or opens some words. Initials count only alone."""
    for size in range(len(words) - 1, 0, -1):
        last, first = (triggers.sections.get(each, "") for each in (words[-size:], words[:size]))
        if last and len(words[-size]) + size > 4:
            return last
        if first not in ("", "story") and len(words[0]) + size > 4 and words[size] != "of":
            return first
    return ""


def _labels(line: str, start: int, body: int, triggers: Triggers) -> Iterator[Place]:
    """The known headings in the middle of a line. With no stop before it, one must open with a capital."""
    colon = body
    while (colon := line.find(":", colon + 1)) > 0:
        first = max(body, colon - 45)
        titles = [
            each.start() for each in _CAPITAL.finditer(line, first, colon) if each.start() > body or body
        ]
        for opening in titles[-_LONGEST:]:
            title = line[opening:colon].strip()
            words, is_parted = tokens_of(title), _PARTED.search(line, max(opening - 2, 0), opening)
            kind = triggers.sections.get(words, "") if is_parted or len(title) > 1 else ""
            if kind := kind or (
                _kind_within(words, triggers) if is_parted and _PLAIN.fullmatch(title) else ""
            ):
                yield Place(start + opening, title, kind, body=start + colon + 1)
                break


def _goes_on(style: Style, heading: Style, outer: str) -> bool:
    return style[0] > heading[0] or (bool(style[1]) and not heading[1] and outer not in _OUTER)


def _still_open(
    leads: list[_Lead], line: str, style: Style, has_label: bool, after_blank: bool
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
