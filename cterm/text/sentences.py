"""Where a note's sentences, list items and form fields end, and which section each is in."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import pairwise

_BREAK = re.compile(
    r"""(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bvs)(?<!\bSt)(?<!\.[a-z])(?<!\b[A-Z](?=\.\ [a-z]))
        (?:[.!]|(?<=\w)\?)+(?=\s|[A-Z][a-z]|\Z)
    | \r?\n(?![a-z])(?!(?<=,\n)) | (?<![a-z,\ ])\r?\n | \n(?=[a-z][\w\ /-]{0,30}:)  # not in a wrapped line
    | \t | [|•]""",
    re.VERBOSE,
)
_HEADING = re.compile(
    r"(?m)^[ \t#*]*([A-Za-z][A-Za-z /&-]{1,40}?)[ \t*]*:|^[ \t#*]*([A-Z][A-Z /&-]{1,40}?)[ \t*\r]*$"
    r"|^[ \t#*]*((?:[A-Z][a-z]+ ){0,3}(?:History|Allergies|Medications|Examination|"
    r"Assessment|Plan))[ \t*\r]*$"
    r"|(?<=[.\]] )[ ]{0,8}([A-Z][A-Z /&-]{2,40}):"
)
# A heading with its text, and the lines that wrap it or go on with its list.
_OWN_LINE = re.compile(r"[^:\n]*:[ \t*]*[^\s*].*(?:(?:(?<=,)|(?<=,\r))\n.*|\n(?:[a-z \t*•-]|\d+[.)]).*)*")


class Layout:
    """The sentences and sections of one text."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def breaks(self) -> list[int]:
        """Where each sentence starts, and where the text ends."""
        return [0, *(each.end() for each in _BREAK.finditer(self.text)), len(self.text) + 1]

    @cached_property
    def _headings(self) -> list[tuple[int, str]]:
        return [(each.start(), each[each.lastindex or 0]) for each in _HEADING.finditer(self.text)]

    def sentence(self, place: int) -> tuple[int, int]:
        """The start and end of the sentence around a place."""
        after = min(bisect_right(self.breaks, place), len(self.breaks) - 1)
        return self.breaks[after - 1], self.breaks[after]

    def section(self, place: int) -> str | None:
        """The nearest heading at or before a place."""
        after = bisect_right(self._headings, place, key=lambda heading: heading[0])
        return self._headings[after - 1][1] if after else None

    def is_under_heading(self, place: int) -> bool:
        """Whether the nearest heading speaks of a place.

        One with text on its own line speaks of that line only.
        """
        after = bisect_right(self._headings, place, key=lambda heading: heading[0])
        return bool(after) and place < self._reaches[after - 1]

    @cached_property
    def _reaches(self) -> list[int]:
        reaches = []
        for (start, _), (stop, _) in pairwise([*self._headings, (len(self.text), "")]):
            line = _OWN_LINE.match(self.text, start, stop)
            reaches.append(line.end() if line else stop)
        return reaches
