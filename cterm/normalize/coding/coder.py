"""The path of one diagnosis: read, propose, compare, rank."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp

from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import book_of
from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.features import Way, ways_of
from cterm.normalize.coding.proposing import propose
from cterm.normalize.coding.reading import Reader
from cterm.normalize.coding.word_lists import word_lists
from cterm.normalize.matching import Matcher
from cterm.normalize.ranker import score
from cterm.normalize.rules import DOUBTFUL, WRONG
from cterm.settings import ICD10CM
from cterm.text.markers import role_of


@dataclass(slots=True)
class Ranked:
    """A code with its best way, and how likely its category is."""

    diagnosis: Diagnosis
    way: Way
    ways: list[Way]
    odds: float
    share: float = 0.0
    confidence: float = 0.0
    doubt: str = ""

    @property
    def code(self) -> str:
        """The code reached."""
        return self.way.descent.code


class Coder:
    """Codes texts under some checked settings."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self.tables, self.db = matcher, matcher.tables, matcher.tables.db
        self.book, self.top, self.threshold = book_of(self.db), matcher.settings.top, matcher.settings.threshold

    @property
    def is_asked(self) -> bool:
        """Whether codes are wanted: by `to`, or by a database that is ICD-10-CM alone."""
        sql = "SELECT source FROM sources"
        is_wanted = ICD10CM in self._matcher.settings.to or self.db.kept(sql, lambda: self.db.read(sql)) == [(ICD10CM,)]
        return is_wanted and bool(self.book.numbers)

    def describe(self, texts: Sequence[str], answers: Sequence[Answer] = ()) -> list[tuple[Diagnosis, list[Way]]]:
        """Each text with all that the ranker weighs. `answers` has their concepts, if those are known."""
        reader = self.db.kept((Reader, self.tables.trained), lambda: Reader(self.tables))
        diagnoses = reader.read(texts, answers or self._matcher.match_texts(texts))
        return [
            (diagnosis, ways_of(diagnosis, proposed, self.book))
            for diagnosis, proposed in zip(diagnoses, propose(diagnoses, self.tables), strict=True)
        ]

    def code(self, texts: Sequence[str], answers: Sequence[Answer] = ()) -> dict[str, list[Ranked]]:
        """The codes of each text, in order."""
        described = self.describe(texts, answers) if texts else []
        return {diagnosis.text: rank(diagnosis, ways, self.tables.weights) for diagnosis, ways in described}


def rank(diagnosis: Diagnosis, ways: list[Way], weights: dict[str, float]) -> list[Ranked]:
    """The codes in order. Those of one category do not split the vote."""
    scored: dict[str, list[tuple[float, Way]]] = defaultdict(list)
    for way in ways:
        scored[way.descent.code].append((exp(score(way.features, weights)), way))
    best = {}
    for code, own in scored.items():
        odds, first = max(own, key=lambda each: each[0])
        # Where the term has all the words of one entry, what another lacks says nothing against the code.
        held = [each for each in own if not each[1].lacking and each[1].cover.share >= first.cover.share - 0.1]
        way = max(held, key=lambda each: each[0])[1] if held else first
        best[code] = Ranked(diagnosis, way, [each for _, each in own], odds)
    total, categories = 1 + sum([each.odds for each in best.values()]), defaultdict[str, float](float)
    for code, each in best.items():
        categories[code[:3]] += each.odds / total
    for code, each in best.items():
        each.share, each.confidence = each.odds / total, round(categories[code[:3]], 2)
        if each.way.contradiction:
            each.confidence, each.doubt = min(each.confidence, WRONG), each.way.contradiction
        elif each.confidence > DOUBTFUL and (doubt := _doubt(diagnosis, each.way, ways)):
            each.confidence, each.doubt = DOUBTFUL, doubt
    return sorted(best.values(), key=lambda each: (-each.confidence, -each.odds, each.code))


def _doubt(diagnosis: Diagnosis, way: Way, ways: list[Way]) -> str:
    """A code may say more than the term only where that decides nothing: no other code fits without it."""
    lists = word_lists()
    for place in way.left_over:
        if place in diagnosis.procedures or diagnosis.stems[place] in lists.procedures:
            return f'"{diagnosis.written[place]}" is a procedure'
        if role_of(diagnosis.stems[place]) == "changes":
            return f'"{diagnosis.written[place]}" makes the term something else'
    rivals = [
        each
        for each in ways
        if each.descent.code != way.descent.code
        and each.cover.share >= way.cover.share - 0.02
        and each.features["code_entry_cover"] >= way.features["code_entry_cover"] - 0.15
    ]
    for stems in way.adds:
        is_marked = stems[0] in lists.attributes or stems[0].isdigit() or not lists.chapters.isdisjoint(stems)
        if is_marked or any(each.descent.stems.isdisjoint(stems) for each in rivals):
            return f'the term lacks the code\'s "{stems[0]}"'
    return ""
