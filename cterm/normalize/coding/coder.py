"""The path of one diagnosis: read, propose, compare, rank."""

from collections.abc import Sequence

from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import book_of
from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.normalize.coding.features import add_features
from cterm.normalize.coding.proposing import propose
from cterm.normalize.coding.ranking import Ranked, rank
from cterm.normalize.coding.reading import read
from cterm.normalize.coding.ways import Way, ways_of
from cterm.normalize.matching import Matcher
from cterm.settings import ICD10CM


class Coder:
    """Codes texts under some checked settings."""

    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self.tables, self.db = matcher, matcher.tables, matcher.tables.db
        self.book, self.top, self.threshold = (
            book_of(self.db),
            matcher.settings.top,
            matcher.settings.threshold,
        )

    @property
    def is_asked(self) -> bool:
        """Whether codes are wanted: by `to`, or by a database that is ICD-10-CM alone."""
        sql = "SELECT source FROM sources"
        is_alone = self.db.kept(sql, lambda: self.db.read(sql) == [(ICD10CM,)])
        return (is_alone or ICD10CM in self._matcher.settings.to) and bool(self.book.numbers)

    def describe(
        self, texts: Sequence[str], answers: Sequence[Answer] = ()
    ) -> list[tuple[Diagnosis, list[Way]]]:
        """Each text with all that the ranker weighs. `answers` has their concepts, if those are known."""
        diagnoses, described = read(texts, answers or self._matcher.match_texts(texts), self.tables), []
        for diagnosis, proposed in zip(diagnoses, propose(diagnoses, self.tables), strict=True):
            ways = ways_of(diagnosis, proposed.entries, self.book)
            add_features(diagnosis, ways, proposed)
            described.append((diagnosis, ways))
        return described

    def code(self, texts: Sequence[str], answers: Sequence[Answer] = ()) -> list[list[Ranked]]:
        """The codes of each text, in order."""
        described = self.describe(texts, answers) if texts else []
        return [rank(diagnosis, ways, self.tables.weights) for diagnosis, ways in described]
