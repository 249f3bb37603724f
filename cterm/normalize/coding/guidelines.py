"""The rules of the official guidelines that the index and the tabular list do not state."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from cterm.normalize.coding.diagnosis import Diagnosis
from cterm.resources import data_rows


class Rule(NamedTuple):
    """A row of `data/coding/guidelines.tsv`, whose README says what each kind does."""

    section: str
    kind: str
    codes: str
    when: str
    unless: str
    then: str
    meaning: str

    def holds_for(self, code: str) -> bool:
        """Whether a code starts as one of the rule's does."""
        return code.startswith(tuple(self.codes.split()))

    def __str__(self) -> str:
        return f"{self.meaning} (guidelines, {self.section})"


class Guidelines:
    """The table."""

    def __init__(self) -> None:
        self._rules: dict[str, list[Rule]] = defaultdict(list)
        for rule in map(Rule._make, data_rows("coding", "guidelines")):
            self._rules[rule.kind].append(rule)
        self.siteless = frozenset(code for rule in self.of("siteless") for code in rule.codes.split())

    def of(self, kind: str) -> list[Rule]:
        """The rules of one kind, in order."""
        return self._rules[kind]

    def adding(self, code: str, diagnosis: Diagnosis) -> Rule | None:
        """The first rule that adds a code to another, for a term that has one of its words."""
        for rule in self.of("add"):
            if rule.holds_for(code) and (
                not rule.when or not set(rule.when.split()).isdisjoint(diagnosis.stems)
            ):
                return rule
        return None

    def assumed(self, code: str, diagnosis: Diagnosis, side: frozenset[str]) -> frozenset[str]:
        """The words that a term is taken to have, under some code."""
        return frozenset(
            each.then
            for each in self.of("assume")
            if each.holds_for(code) and (each.when in side or diagnosis.says((each.when,)))
        )


@cache
def guidelines() -> Guidelines:
    """The table, read once."""
    return Guidelines()
