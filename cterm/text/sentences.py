"""Where a note's lines and sentences end."""

import re
from bisect import bisect_right
from functools import cached_property

BULLET = re.compile(
    r"[ \t]*(?:(?:[-–*•·▪◦●○■>+]|o(?= {2}|\t))|(#+ ?\d*[.)]?)|(\(?\d{1,2}[.)](?!\d))|[a-z]\))[ \t]*"
)

_LINE_END = re.compile("[\r\v\f\x85\u2028\u2029]")
_BLANK = re.compile("[\xa0\u2000-\u200a\u202f]")
_BREAK = re.compile(
    r"""[.!?](?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bMrs\.)(?<!\bvs\.)(?<!\bSt\.)(?<!\.[a-z]\.)
        (?<!\W\?)(?<!^\?)(?<!\b[A-Z]\.(?=\ [a-z]))[.!?]*(?=\s|[A-Z][a-z]|\Z)
    | [\n\t|•]""",
    re.VERBOSE,
)
_NEW_LINE = re.compile(r" {0,80}\n *")
_OPENS_ITEM = re.compile(rf"{BULLET.pattern}|[\w /-]{{1,30}}:|[\[(|\n☐☒☑]|\Z")
_UNFINISHED = re.compile(
    r"(?i)(?:,|\b(?:and|or|nor|but|of|with|without|the|an|his|her|for|to|in|any|has|was|is|takes|taking)"
    r"|(?<=\w )not?)\Z"
)
# A line is taken for a wrapped one from this length. Before a small letter: if it opens as a sentence does,
# and if not. In a text of capitals.
_WRAPPED_SENTENCE, _WRAPPED, _WRAPPED_CAPITALS = 25, 40, 55
# It is white space to `\s` and `split`, and yet no gap between two columns.
_FILLER = "\x1f"


class Layout:
    """A text with one kind of line end and of blank, and its wrapped lines joined. No offset changes."""

    def __init__(self, text: str) -> None:
        plain = _BLANK.sub(" ", _LINE_END.sub("\n", text.replace("\r\n", " \n")))
        self.text = _NEW_LINE.sub(_unwrapped, plain) if "\n" in plain else plain

    @cached_property
    def breaks(self) -> list[int]:
        """Where each sentence starts, and where the text ends."""
        return [0, *(each.end() for each in _BREAK.finditer(self.text)), len(self.text) + 1]

    def sentence(self, place: int) -> tuple[int, int]:
        """The start and end of the sentence around a place."""
        after = min(bisect_right(self.breaks, place), len(self.breaks) - 1)
        return self.breaks[after - 1], self.breaks[after]


def _unwrapped(gap: re.Match[str]) -> str:
    text, start, end = gap.string, gap.start(), gap.end()
    line = text[max(start - 200, 0) : start].rpartition("\n")[2]
    if not line or line[-1] in ".:?!|" or "\t" in line[4:] or _OPENS_ITEM.match(text, end, end + 40):
        return gap[0]
    least = _WRAPPED_SENTENCE if line.lstrip()[:1].isupper() and line.count(" ") > 2 else _WRAPPED
    is_wrapped = (
        _UNFINISHED.search(line, max(len(line) - 8, 0))
        or (len(line) >= least and text[end].islower())
        or (len(line) >= _WRAPPED_CAPITALS and line.isupper() and text[end : end + 20].isupper())
    )
    return " ".ljust(len(gap[0]), _FILLER) if is_wrapped else gap[0]
