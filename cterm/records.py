"""The shapes of an answer: one row of a batch, or one `Match`."""

from dataclasses import dataclass, field

import polars as pl

# A column of a source's codes, of its one best code, and of that code's name, is named by one of these and
# the source.
CODES, CODE, CODE_NAME = "codes_", "code_", "code_name_"
# Joins the ids of a label that has several.
SEPARATOR = "\x1f"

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
ASSERTION = pl.Schema(
    {
        "negated": pl.Boolean(),
        "uncertain": pl.Boolean(),
        "temporality": pl.String(),
        "experiencer": pl.String(),
    }
)
ATTRIBUTES = pl.Map(pl.String, pl.String)
# The columns that follow RESULT and the lists of codes, those that are asked for first.
LATER_COLUMNS = (f"^{CODE}.*$", "^rollup_ids$", "attributes", *ASSERTION)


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
    code: dict[str, str | None] = field(default_factory=dict)  # the one best code in each
    code_name: dict[str, str | None] = field(default_factory=dict)
    rollup_ids: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)
    negated: bool | None = None  # these four are None without a context
    uncertain: bool | None = None
    temporality: str | None = None
    experiencer: str | None = None
