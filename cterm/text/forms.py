"""The fields of forms: check-boxes, plus and minus signs, questions with answers, and yes and no columns."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

Verdict = Literal["affirmed", "negated", "uncertain"]

_NO = "no|n|none|never|nil|neg|negative|denied|denies|absent"
_YES = "yes|y|pos|positive|present"
# A form's answer, after its question.
FORM_DENIAL = rf"\s*[:=(–-]\s*(?:{_NO})\)?"

_TICKED = r"\[ ?[xX✓✔✗✘√*+Y] ?\]|\( ?[xX✓✔√+•] ?\)|[☒☑✅✓✔⊠]|_+[xX✓]_+"
_EMPTY = r"\[[ _]{0,3}\]|\( {0,3}\)|[☐□❑✗✘❌]|\([-−–]\)|\[[-N]\]"
# Elsewhere these are bullets and rules.
_BOX = rf"(?:{_TICKED}|{_EMPTY}|[●◉■○◯]|_{{2,5}})"
_IS_TICKED = re.compile(f"{_TICKED}|[●◉■]")
_OPTION = rf"(?i:{_YES}|{_NO}|unknown|unsure)\b"
# An answer closes its field. "Pain: no radiation" denies the radiation, and "pain: no fever: yes" the pain.
_CLOSED = rf"(?= ?[.,;|)\n\t]| *\Z|  | [-–(]| [A-Z][a-z][\w ]{{0,30}}[:?]| [\w ]{{1,30}}[:?] ?{_OPTION})"
_SPEAKER = r"(?:[A-Z][A-Za-z]{0,9}[:.]|\[[A-Za-z_]{1,15}\])\s{0,4}"
_REPLY = (
    r'"?(?i:(?:oh|well|um|uh|(?:pt|patient|s?he)(?: states| says| said| reports)?),? )?'
    rf"(?P<reply>(?i:{_NO}|{_YES}|nope|yeah|yep|not really|not at all))\b"
)
# A transcript may have no question marks.
_ASKS = re.compile(rf"(?i).*\? *|{_SPEAKER}(?:(?:and|so|okay|ok),? )*(?:do|did|have|has|are|is|any)\b.*")
_MARKS = [
    rf"(?P<boxed>(?:{_BOX} ?{_OPTION}[ \t/|,]*){{2,3}}|(?:{_TICKED}) ?{_OPTION}{_CLOSED})",
    rf"(?P<labelled>\b(?:{_OPTION}:? ?{_BOX}[ \t/|,]*){{2,3}})",
    rf"(?P<box>{_TICKED}|{_EMPTY}|(?<![^\n ])_{{2,5}}(?= ?[A-Za-z]))",
    rf"(?:\?[\s|:>→–-]{{0,40}}(?:{_SPEAKER})?|\n{_SPEAKER}){_REPLY}"
    rf"(?:{_CLOSED}|(?= (?i:i|it|not|no|but|he|she|at all|since|lately|today)\b))",
    r"(?:[:=|\t–]|(?<= )-|(?<=\w)-(?= )|(?<=\w)  |\.\.\.)[ \t|.]{0,40}"
    rf"(?P<answer>(?i:{_NO}|{_YES}))(?: (?:not|report|observ)ed)?\b{_CLOSED}",
    r"(?<=[A-Za-z]) ?(?P<after>\++|-(?= ?[,;])|(?<= )-(?= *$))(?= ?[,;.]| *$)",
    r"(?<![^\s,;:])(?P<sign>[+−°]|-(?<!\n-)(?<!^-))(?=[A-Za-z]{2})(?!ve\b)",
]
_MARK = re.compile("|".join(_MARKS))
# Most lines have none of this, and are spared the search.
_MAY_HAVE_MARK = re.compile(
    r"[-\[(:=|\t–. ✗✘❌☐□❑☒☑✅✓✔⊠●◉■○◯_+−°?](?:(?<![-(:=|\t–. ])|(?<=\()\W?.?\W?\)|(?<=[ ,;:]-)[A-Za-z]"
    rf"|(?<!\S )(?<![a-z]\.) ?(?i:{_NO}|{_YES})\b(?! [a-z]+ [a-z]))"
)
_CHOICE = {
    "boxed": re.compile(rf"(?P<box>{_BOX}) ?(?P<option>{_OPTION})"),
    "labelled": re.compile(rf"(?P<option>{_OPTION}):? ?(?P<box>{_BOX})"),
}
_IS_NO = re.compile(rf"(?i){_NO}|nope|not .*")
_COLUMNS = re.compile(rf"(?i)\b({_YES}|{_NO})[ \t|]+({_YES}|{_NO})(?= *[|\t]|  | *$)")
_CROSS = re.compile(r"[xX✓✔√](?<![^ \t|].)(?![^\s|])")
_STOP = re.compile(r"[.;|\t!]\s|[|\t]")
_WORD = re.compile(r"[^\W\d_]")
_LONGEST = 300


class Field(NamedTuple):
    """The words that a mark speaks of, and the mark."""

    start: int
    end: int
    verdict: Verdict
    reason: str
    mark: tuple[int, int]
    is_answer: bool = True  # and no box or sign


class _Mark(NamedTuple):
    start: int
    end: int
    verdict: Verdict
    said: str
    kind: str


def fields_of(text: str) -> list[Field]:
    """The fields of a text whose lines end in line feeds, in order."""
    marks: list[_Mark] = []
    for start in _lines_with_marks(text):
        end = _line_end(text, start)
        # The answer to a question may stand on the next lines.
        reach = end + 80 if _ASKS.fullmatch(text, start, end) else end
        found = _MARK.finditer(text, max(start, marks[-1].end if marks else 0), reach)
        marks += [_mark(each) for each in found if each.start() <= end]
    if marks and "+" not in text:  # a dash after a word denies only beside plus signs
        marks = [each for each in marks if each.kind != "after"]
    if marks and not re.search("[✓✔✅]", text):  # a cross denies only beside ticks
        marks = [each for each in marks if each.said not in "✗✘❌"]
    if marks and not re.search("_[xX✓]_", text):
        marks = [each for each in marks if not each.said.startswith("_")]
    lines = groupby(marks, key=lambda each: text.rfind("\n", max(each.start - 10_000, 0), each.start) + 1)
    found_fields = [field for start, own in lines for field in _fields(text, start, list(own))]
    return sorted([*found_fields, *_crossed(text)])


def _lines_with_marks(text: str) -> Iterator[int]:
    """The start of each line that may have one."""
    place = 0
    while found := _MAY_HAVE_MARK.search(text, place):
        yield text.rfind("\n", 0, found.start()) + 1
        place = _line_end(text, found.start()) + 1


def _line_end(text: str, place: int) -> int:
    return len(text) if (end := text.find("\n", place)) < 0 else end


def _mark(found: re.Match[str]) -> _Mark:
    kind = found.lastgroup or ""
    said = found[kind].strip(" \t|,/")
    if kind in _CHOICE:
        ticked = [
            each["option"] for each in _CHOICE[kind].finditer(said) if _IS_TICKED.fullmatch(each["box"])
        ]
        if len(ticked) != 1 or ticked[0].lower().startswith("un"):
            return _Mark(*found.span(), "uncertain", said, kind)
        is_denied = bool(_IS_NO.fullmatch(ticked[0]))
    elif kind in ("box", "sign", "after"):
        is_denied = said[0] != "+" and not _IS_TICKED.fullmatch(said)
    else:
        is_denied = bool(_IS_NO.fullmatch(said))
    return _Mark(*found.span(), "negated" if is_denied else "affirmed", said, kind)


def _fields(text: str, line: int, marks: list[_Mark]) -> Iterator[Field]:
    """A line's marks stand all before their items, or all after them."""
    end = _line_end(text, line)
    if marks[0].kind == "sign" and text[line : line + 1] == "-" and text[line + 1].isalpha():
        marks = [_Mark(line, line + 1, "negated", "-", "sign"), *marks]
    head, tail = text[line : marks[0].start], text[marks[-1].end : end]
    leads = not _WORD.search(head) or (
        bool(_WORD.search(tail)) and not re.match(r" ?[,;.]", text[marks[0].end : marks[0].end + 2])
    )
    if marks[0].kind in _CHOICE:
        leads = not _WORD.search(head)
    for place, mark in enumerate(marks):
        is_answer = mark.kind not in ("box", "sign", "after")
        if mark.kind == "sign" or (leads and mark.kind not in ("reply", "answer", "after")):
            start, stop = mark.end, marks[place + 1].start if place + 1 < len(marks) else end
            ending = _STOP.search(text, start + 2, stop) or (
                mark.kind == "sign" and re.compile(",").search(text, start, stop)
            )
            stop = ending.start() if ending else stop
        else:
            start, stop = _question(text, marks[place - 1].end if place else line, mark)
        yield Field(
            start,
            stop,
            mark.verdict,
            f'the {"answer" if is_answer else "mark"} "{mark.said}"',
            mark[:2],
            is_answer,
        )


def _question(text: str, floor: int, mark: _Mark) -> tuple[int, int]:
    """The words before a mark, back to the last stop. A list is one question, unless it has other values."""
    floor = max(floor, mark.start - _LONGEST)
    words = text[floor : mark.start].rstrip(" \t|:.")
    start = max((each.end() for each in _STOP.finditer(words)), default=0)
    if mark.kind != "reply" and (mark.kind in ("box", "after") or ":" in words[start:]):
        start = max(start, words.rfind(",") + 1, words.rfind(":") + 1)
    return floor + start, mark.start


def _crossed(text: str) -> Iterator[Field]:
    """The rows of a table that has a column for yes and one for no, and a cross in one of them."""
    if not _CROSS.search(text):
        return
    start, columns = 0, []
    for line in text.split("\n"):
        if len(line) <= _LONGEST and (header := _COLUMNS.search(line)):
            columns = [(_column(line, header.start(each)), header[each]) for each in (1, 2)]
        elif not line.strip():
            columns = []
        elif columns and (cross := _CROSS.search(line)):
            place = _column(line, cross.start())
            title = min(columns, key=lambda each: abs(each[0] - place))[1]
            verdict: Verdict = "negated" if _IS_NO.fullmatch(title) else "affirmed"
            yield Field(start, start + len(line), verdict, f'the column "{title}"', (start, start))
        start += len(line) + 1


def _column(line: str, place: int) -> int:
    """A place's cell, if bars or tabs part the line; else the place."""
    return line.count("|", 0, place) + line.count("\t", 0, place) if "|" in line or "\t" in line else place
