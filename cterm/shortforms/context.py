"""A note, and the surroundings of one place in it. Every window is bounded, so that time stays linear."""

import re
from functools import cached_property

from cterm.shortforms.definitions import Definitions
from cterm.shortforms.ordinary import ordinary_words
from cterm.text.words import stem

WINDOW = 250
_WIDE_WINDOW = 1_500
_TOKEN = re.compile(r"\b[a-z][/&][a-z]\b|\d+(?:[./]\d+)+|[^\W_]+|\n|[^\w\s]")
_HEADING = re.compile(r"([A-Za-z]{2,}) ?:")
_BRITISH = re.compile(
    r"\b(?:paracetamol|gp|nil|o/e|tds|qds|bd|pc|hpc|dh|dhx|imp|abdo|snt|ooh|a&e|mum|nhs|111|999|r/v|sos|"
    r"salbutamol|safety[ -]?net\w*|\w*(?:haem|aemi|oedem|rrhoea|pnoea|oesoph|paedi)\w*|\d\d?/52)\b"
)
_AMERICAN = re.compile(
    r"\b(?:tylenol|acetaminophen|pcp|hpi|heent|bid|tid|qid|qhs|cbc|bmp|ekg|mom|albuterol|s/p|edema|"
    r"diarrhea|dyspnea|anemia|hemo\w+|esophag\w+)\b"
)


class Note:
    """A document, with what holds throughout it."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def definitions(self) -> Definitions:
        return Definitions(self.text)

    @cached_property
    def region(self) -> str | None:
        """`uk` or `us`, by the words of the note's beginning; None if they do not tell."""
        text = self.text[:5_000].lower()
        lead = len(set(_BRITISH.findall(text))) - len(set(_AMERICAN.findall(text)))
        return None if lead == 0 else "uk" if lead > 0 else "us"


class Context:
    """What stands around note.text[start:end]."""

    def __init__(self, note: Note, start: int, end: int) -> None:
        self.note, self.start, self.end = note, start, end
        self.text_before = note.text[max(0, start - WINDOW) : start]
        self.text_after = note.text[end : end + WINDOW]

    @classmethod
    def between(cls, before: str, form: str, after: str) -> "Context":
        """The context of a stored example."""
        return cls(Note(before + form + after), len(before), len(before) + len(form))

    @cached_property
    def before(self) -> list[str]:
        """The tokens before, in lower case, nearest first."""
        return _TOKEN.findall(self.text_before.lower())[::-1]

    @cached_property
    def after(self) -> list[str]:
        """The tokens after, in lower case."""
        return _TOKEN.findall(self.text_after.lower())

    @cached_property
    def places(self) -> frozenset[str]:
        """The positional cues that hold here, such as `<on`, `>#` and `>:`."""
        before, after = self.text_before[-30:].lower(), self.text_after[:30].lower()
        found = set()
        if re.search(r"(?:\A|[\r\n])[ \t*•>-]*(?:\d[.)] *)?\Z", before):
            found.add("<^")
        if re.match(r" ?:", after) or ("<^" in found and re.match(r" ?[-–;)] ", after)):
            found.add(">:")
        if re.search(r"\+ ?\Z", before):
            found.add("<+")
        if re.search(r"(?<![a-z\d])\d+[°%]?[ -]?°?\Z", before):
            found.add("<#")
        if re.search(r"(?:\A|[\r\n:]|\. |\ban?) *\d\d? ?\Z", before):
            found.add("<^#")
        if "<#" not in found and not before.endswith(("/", "°")) and re.match(" [a-z]{2}", self.text_after):
            found.add(">*")
        if before.endswith("/"):
            found.add("</")
        if re.match(r"(?: ?[:=<>~]| - | of| is| was)? ?\.?\d", after):
            found.add(">#")
        if word := re.search(r"(\b[a-z][/&][a-z]|[a-z][a-z\d]*)[ \t-]*\Z", before):
            found |= {"<" + stem(word[1]), "<" + stem(word[1].lstrip("0123456789"))}
        if word := re.match(r"\)?[ \t-]*([a-z][/&][a-z]\b|[a-z][a-z\d]*)", after):
            found.add(">" + stem(word[1]))
        return frozenset(found)

    @cached_property
    def nearness(self) -> dict[str, float]:
        """For the stem of each word around: 1 next to the form, and less with each word and sentence."""
        found: dict[str, float] = {}
        for side in (self.before, self.after):
            distance = 0.0
            for token in side:
                if token[0].isalnum():
                    word = stem(token)
                    found[word] = max(found.get(word, 0.0), 1 / (1 + distance / 8))
                    distance += 1
                elif token in ".\n":
                    distance += 4
        # The heading of a line speaks for all of it, as "PMH:" does for a list of diagnoses.
        if heading := re.match(r"\W*([a-z/]+) ?:", self.text_before.lower().rpartition("\n")[2]):
            found[stem(heading[1])] = 1.0
        return found

    @cached_property
    def wide_text(self) -> str:
        """The lower-case text a page either way, without the form itself."""
        text = self.note.text
        before = text[max(0, self.start - _WIDE_WINDOW) : self.start]
        return f"{before}\n{text[self.end : self.end + _WIDE_WINDOW]}".lower()

    @cached_property
    def is_in_capitals(self) -> bool:
        """Whether ordinary words are typed in capitals here, so that case says nothing."""
        before, after = self.text_before[-60:], self.text_after[:60]
        neighbours = re.findall(r"([A-Za-z]+)[ ,]+\Z", before) + re.findall(r"\A[ ,]+([A-Za-z]+)", after)
        if not any(map(str.islower, before + after)):
            neighbours = re.findall("[A-Z]+", f"{before} {after}")
        return any(
            word.isupper() and len(word) > 1 and (len(word) > 6 or word.lower() in ordinary_words())
            for word in neighbours
        )

    @cached_property
    def profile(self) -> set[str]:
        """The features that context profiles count: the words nearby, and those next to the form."""
        words = {word for word, nearness in self.nearness.items() if nearness > 0.25 and word.isalpha()}
        return words | self.places

    @cached_property
    def features(self) -> dict[str, float]:
        """The features that the classifier reads, with their values."""
        found = {word: nearness**0.75 for word, nearness in self.nearness.items() if not word[0].isdigit()}
        before, after = (
            [
                "#" if token[0].isdigit() else "¶" if token == "\n" else token
                for token in [*side[:3], "¶", "¶"]
            ]
            for side in (self.before, self.after)
        )
        for sign, side in (("<", before), (">", after)):
            words = [token for token in side if token[0].isalnum()]
            found |= dict.fromkeys([f"{sign}{sign}{stem(word)}" for word in words], 0.5)
            found[f"{sign}{side[0]}"] = 1.2
            found[f"{sign}{side[0]} {side[1]}"] = 0.6
            found[f"{sign}-{side[0][-3:]}"] = 0.5
            found[f"{sign}={_kind(side[0])}"] = 0.8
        found[f"{before[0]}_{after[0]}"] = 0.6
        found[f"={_kind(before[0])}_{_kind(after[0])}"] = 0.6
        if headings := _HEADING.findall(self.text_before):
            found[f"§{headings[-1].lower()}"] = 0.6
        return found


_KINDS = {
    word: kind
    for kind, words in {
        "article": "a an the his her this that any some no their",
        "preposition": "of in on at to for with by from into after before during through without",
        "verb": "is was are were be been has have had will would should can",
        "conjunction": "and or but",
    }.items()
    for word in words.split()
}


def _kind(token: str) -> str:
    """A rough part of speech, which tells "the abdomen is" from "abdominal pain"."""
    return _KINDS.get(token, "word") if token[0].isalpha() else "number" if token == "#" else "sign"
