"""The shapes of an answer: one row of a batch, or one `Match`."""

from dataclasses import dataclass, field
from typing import Any, Self

import polars as pl

# A column of source codes is named by this and the source.
CODES = "codes_"

CANDIDATE = pl.Struct(
    {
        "concept_id": pl.String,
        "name": pl.String,
        "semantic_types": pl.List(pl.String),
        "stage": pl.String,
        "confidence": pl.Float64,
        "matched_name": pl.String,
        "evidence": pl.String,
    }
)

RESULT = pl.Schema(
    {
        "term": pl.String(),
        "concept_id": pl.String(),
        "concept_ids": pl.List(pl.String),
        "name": pl.String(),
        "semantic_types": pl.List(pl.String),
        "stage": pl.String(),
        "chosen_by": pl.String(),
        "confidence": pl.Float64(),
        "relation": pl.String(),
        "unmatched_words": pl.List(pl.String),
        "matched_name": pl.String(),
        "evidence": pl.String(),
        "candidates": pl.List(CANDIDATE),
        "long_form": pl.String(),
    }
)


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A concept that some stage proposed for a term."""

    concept_id: str
    name: str
    semantic_types: list[str]
    stage: str
    confidence: float
    matched_name: str
    evidence: str


@dataclass(frozen=True, kw_only=True)
class Match:
    """The answer for one term. `concept_id` is None when there is no concept."""

    term: str
    concept_id: str | None
    concept_ids: list[str]
    name: str | None
    semantic_types: list[str]
    stage: str | None
    chosen_by: str | None
    confidence: float
    relation: str | None
    unmatched_words: list[str]
    matched_name: str | None
    evidence: str
    candidates: list[Candidate]
    long_form: str | None
    codes: dict[str, list[str]] = field(default_factory=dict)  # for each source named in `to`

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        """The record for one row of a batch's result."""
        fields = {name: value for name, value in row.items() if not name.startswith(CODES)}
        codes = {name.removeprefix(CODES): value for name, value in row.items() if name.startswith(CODES)}
        return cls(**{**fields, "candidates": [Candidate(**each) for each in row["candidates"]]}, codes=codes)
