"""A term's answer while the engine works on it, and its public shapes: a `Match`, and a frame's row."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from cterm.normalize.tables import Concept
from cterm.records import ASSERTION, ATTRIBUTES, CANDIDATE, CODE, CODE_NAME, CODES, RESULT, Candidate, Match
from cterm.settings import Settings
from cterm.text.assertion import Assertion


class Listed(NamedTuple):
    """One of an answer's candidates, as CANDIDATE has it."""

    concept_id: str
    name: str
    semantic_types: list[str]
    stage: str
    confidence: float
    matched_name: str
    evidence: str


class Coded(NamedTuple):
    """An answer's codes in one source: all, and the best with its title."""

    codes: list[str]
    code: str | None
    title: str | None


@dataclass(slots=True)
class Answer:
    """The best candidate, however doubtful, until `Engine` withdraws one that is under the threshold."""

    evidence: str = "No stage found a candidate."
    concept_ids: list[str] = field(default_factory=list)
    concept: Concept | None = None  # the first
    stage: str | None = None
    chosen_by: str | None = None
    confidence: float = 0.0
    relation: str | None = None
    matched_name: str | None = None
    unmatched_words: list[str] = field(default_factory=list)
    candidates: list[Listed] = field(default_factory=list)
    long_form: str | None = None
    attributes: dict[str, str] | None = None
    coded: dict[str, Coded] | None = None  # by source; a stage or a reviewer may have settled some
    rollup_ids: list[str] | None = None
    assertion: Assertion | None = None

    @property
    def is_sure(self) -> bool:
        """Whether it has a concept that would pass the default threshold."""
        return self.concept is not None and self.confidence >= 0.5

    @property
    def is_same(self) -> bool:
        """Whether that concept also means the same as the term."""
        return self.relation == "same" and self.is_sure

    def best_codes(self, source: str) -> list[str]:
        """The best code in a source, or one for each item of a list."""
        coded = (self.coded or {}).get(source)
        return coded.code.split("|") if coded and coded.code else []

    def listing_itself(self, top: int, rivals: Sequence[Listed] = ()) -> Self:
        """Make the answer its own first candidate, before some rivals."""
        if concept := self.concept:
            own = Listed(
                concept.id,
                concept.name,
                concept.types,
                self.stage or "",
                self.confidence,
                self.matched_name or "",
                self.evidence,
            )
            self.candidates = [own, *(each for each in rivals if each.concept_id != concept.id)][:top]
        return self

    def copy(self) -> "Answer":
        """Another with the same fields. `copy.copy` takes several times as long."""
        return Answer(*_FIELDS(self))

    def asserting(self, assertion: Assertion | None) -> Self:
        """Give the answer what its context asserts."""
        self.assertion = assertion
        if assertion and assertion.reason:
            self.evidence += f" In its context: {assertion.reason}."
        return self

    def as_match(self, term: str | None) -> Match:
        """The public record. It shares no list with the answer."""
        concept, coded = self.concept, self.coded or {}
        return Match(
            term=term or "",
            concept_id=concept.id if concept else None,
            concept_ids=[*self.concept_ids],
            name=concept.name if concept else None,
            semantic_types=[*concept.types] if concept else [],
            stage=self.stage,
            chosen_by=self.chosen_by,
            confidence=self.confidence,
            relation=self.relation,
            unmatched_words=[*self.unmatched_words],
            matched_name=self.matched_name,
            evidence=self.evidence,
            candidates=[
                Candidate(**each._replace(semantic_types=[*each.semantic_types])._asdict())
                for each in self.candidates
            ],
            long_form=self.long_form,
            codes={source: [*each.codes] for source, each in coded.items()},
            code={source: each.code for source, each in coded.items()},
            code_name={source: each.title for source, each in coded.items()},
            rollup_ids=list(self.rollup_ids or ()),
            attributes={**(self.attributes or {})},
            **dict(zip(ASSERTION, self.assertion or (), strict=False)),  # type: ignore[arg-type]
        )

    def as_row(self, term: str | None, settings: Settings) -> dict[str, Any]:
        """The row that `as_frame` would give, many times sooner. It shares no list with the answer."""
        match = self.as_match(term)
        row = {name: getattr(match, name) for name in RESULT}
        row |= {"term": term, "candidates": list(map(vars, match.candidates))}
        row |= {CODES + source: match.codes[source] for source in settings.to}
        for source in settings.to:
            row |= {CODE + source: match.code[source], CODE_NAME + source: match.code_name[source]}
        later = [*(["rollup_ids"] if settings.rollup else []), "attributes", *ASSERTION]
        return row | {name: getattr(match, name) for name in later}


_FIELDS = attrgetter(*(each.name for each in fields(Answer)))


def as_frame(terms: Sequence[str | None], answers: Sequence[Answer], settings: Settings) -> pl.DataFrame:
    """One row for each term: the columns of RESULT, then those of LATER_COLUMNS."""
    concepts = [each.concept for each in answers]
    listed = [candidate for each in answers for candidate in each.candidates]
    cells = list(zip(*listed, strict=True)) or [()] * len(Listed._fields)
    candidates = pl.DataFrame(
        _lists(each.name, values) if each.dtype == pl.List else pl.Series(each.name, values, each.dtype)
        for each, values in zip(CANDIDATE.fields, cells, strict=True)
    )
    texts = {
        "term": terms,
        "concept_id": [each and each.id for each in concepts],
        "name": [each and each.name for each in concepts],
        **{name: list(map(attrgetter(name), answers)) for name in _PLAIN},
    }
    columns = [
        *(pl.Series(name, values, RESULT[name]) for name, values in texts.items()),
        _lists("concept_ids", [each.concept_ids for each in answers]),
        _lists("semantic_types", [each.types if each else () for each in concepts]),
        _lists("unmatched_words", [each.unmatched_words for each in answers]),
        _grouped(candidates.to_struct("candidates"), [len(each.candidates) for each in answers]),
    ]
    coded = {source: [(each.coded or {})[source] for each in answers] for source in settings.to}
    later = [_lists(CODES + source, [each.codes for each in rows]) for source, rows in coded.items()]
    for source, rows in coded.items():
        later.append(pl.Series(CODE + source, [each.code for each in rows], pl.String))
        later.append(pl.Series(CODE_NAME + source, [each.title for each in rows], pl.String))
    if settings.rollup:
        later.append(_lists("rollup_ids", [each.rollup_ids or () for each in answers]))
    attributes = [each.attributes or {} for each in answers]
    pairs = {
        "key": [key for each in attributes for key in each],
        "value": [value for each in attributes for value in each.values()],
    }
    paired = pl.DataFrame(pairs, {"key": pl.String, "value": pl.String}).to_struct("attributes")
    later.append(_grouped(paired, list(map(len, attributes))).cast(ATTRIBUTES))
    for place, (name, kind) in enumerate(ASSERTION.items()):
        later.append(pl.Series(name, [each.assertion and each.assertion[place] for each in answers], kind))
    return pl.DataFrame(columns).select(*RESULT).hstack(later)


_PLAIN = ("stage", "chosen_by", "confidence", "relation", "matched_name", "evidence", "long_form")


def _lists(name: str, lists: Sequence[Sequence[str]]) -> pl.Series:
    return _grouped(pl.Series(name, list(chain.from_iterable(lists)), pl.String), list(map(len, lists)))


def _grouped(items: pl.Series, sizes: list[int]) -> pl.Series:
    """Items cut into lists of some sizes. Polars is many times slower to make them of Python's lists."""
    counts = np.array(sizes, np.int64)
    owners = pl.Series("owner", np.repeat(np.arange(len(counts)), counts)).set_sorted()
    lists = pl.DataFrame([owners, items]).group_by("owner", maintain_order=True).agg(items.name)[items.name]
    empty = items.clear().implode()
    return pl.concat([empty, lists], rechunk=True).gather((counts > 0).cumsum() * (counts > 0))
