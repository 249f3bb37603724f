"""Read terms by their parts, and decide where that reading replaces the answer for the whole."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize import restrictions
from cterm.normalize.guards import DOUBTFUL, WRONG
from cterm.normalize.parts.cores import Reading, blocking_words
from cterm.normalize.parts.diagnoses import Coding
from cterm.normalize.parts.drugs import read_drugs
from cterm.normalize.parts.items import code_cells, keeps_concept
from cterm.normalize.parts.labs import read_labs
from cterm.normalize.parts.substances import order_pattern, read_substances
from cterm.normalize.parts.wordings import read_term
from cterm.normalize.whole import whole_answers
from cterm.records import CANDIDATE, RESULT
from cterm.settings import ICD10CM, Settings

_PAIRS = pl.List(pl.Struct({"key": pl.String, "value": pl.String}))
PARTED = pl.Schema({"attributes": _PAIRS, "icd_code": pl.String(), "icd_name": pl.String()})
_SOURCES = {"drugs": {"RXNORM"}, "labs": {"LOINC", "LNC"}, "diagnoses": {ICD10CM}}
_REPLACED = ("concept_ids", "matched_name", "confidence", "evidence", "relation", "unmatched_words")
_DECIDED = pl.Schema({"term_id": pl.Int64(), **PARTED} | {name: RESULT[name] for name in _REPLACED})
# No order, test or list of diagnoses is longer.
_LONGEST = 400

Row = dict[str, Any]
Readings = list[tuple[str, Reading]]


def answers_with_parts(db: Database, mentions: pl.DataFrame, settings: Settings) -> pl.DataFrame:
    """As `whole_answers`, with the columns of PARTED."""
    answers = whole_answers(db, mentions, settings)
    held = dict(db.run("parts/held").rows())
    # A kind is asked for by --to, or by a database that is mostly that vocabulary.
    asked = {
        kind for kind, is_most in held.items() if is_most or _SOURCES[kind] & set(map(str.upper, settings.to))
    }
    is_same = ((col("confidence") >= 0.5) & (col("relation") == "same")).fill_null(False)
    is_name = is_same & col("stage").eq_missing("exact")
    wanted = ~is_name
    if not held.keys() & {"drugs", "labs"}:
        has_words_left = (col("relation") == "broader") & (col("confidence") >= 0.5)
        wanted &= col("term").str.to_lowercase().str.contains(order_pattern()) | has_words_left
    rows = (
        answers.drop("candidates")
        .join(mentions.select("term_id", "term", "details"), on="term_id")
        .filter(wanted | col("details").is_not_null() | bool(asked), col("term").str.len_chars() <= _LONGEST)
        .with_columns(col("details").str.head(_LONGEST), is_name=is_name, is_same=is_same)
        .to_dicts()
    )
    if not rows:
        return answers
    readings = _readings(db, rows, set(held), asked, settings)
    left = {word for each in readings for _, reading in each for word in reading.unmatched_words}
    blocking = blocking_words(db, left)
    decided = [_decided(row, each, asked, blocking) for row, each in zip(rows, readings, strict=True)]
    return _merged(db, answers, pl.DataFrame(decided, _DECIDED), mentions, settings)


def _readings(
    db: Database, rows: list[Row], held: set[str], asked: set[str], settings: Settings
) -> list[Readings]:
    terms, details = [row["term"] for row in rows], [row["details"] for row in rows]
    texts = [
        " ".join([term, *(detail or "").split("|")]).strip()
        for term, detail in zip(terms, details, strict=True)
    ]
    found: dict[str, Sequence[Reading | None]] = {}
    if "diagnoses" in asked:
        found["diagnoses"] = code_cells(db, texts, rows, settings)
    if "labs" in held:
        found["labs"] = read_labs(db, terms, details)
    if "drugs" in held:
        found["drugs"] = read_drugs(db, texts)
    elif "labs" not in asked:
        orders = [
            "" if row["is_name"] and not row["details"] else text
            for row, text in zip(rows, texts, strict=True)
        ]
        found["drugs"] = read_substances(db, orders, [row["is_same"] for row in rows], settings)
    return [
        [(kind, reading) for kind, each in found.items() if (reading := each[place])]
        for place in range(len(rows))
    ]


def _decided(row: Row, readings: Readings, asked: set[str], blocking: set[str]) -> Row:
    """What the parts add to a term's answer. With `concept_ids`, they replace it."""
    for kind, reading in readings:
        if word := next((word for word in reading.unmatched_words if word in blocking), None):
            reading.confidence = min(reading.confidence, WRONG)
            reading.evidence += f' Held back: "{word}" makes the term something else.'
        # Among all kinds of term, "warfarin toxicity" is no order and "calcium" no test, for all that they
        # name.
        is_marked = reading.attributes.keys() & {"strength", "dose", "form", "specimen", "unit"}
        if kind not in asked and not is_marked and (reading.unmatched_words or kind == "labs"):
            reading.confidence = min(reading.confidence, DOUBTFUL)
    is_sure = row["concept_id"] is not None and row["confidence"] >= 0.5
    result: Row = {"term_id": row["term_id"], "icd_code": "" if "diagnoses" in asked else None}
    attributes = read_term(" ".join(row["unmatched_words"] or ())).attributes() if is_sure else {}
    if readings:
        kind, best = max(
            readings, key=lambda each: (each[1].confidence >= 0.5, each[0] in asked, each[1].confidence)
        )
        is_good = best.confidence >= 0.5
        if isinstance(best, Coding):
            stays = keeps_concept(row, best) or (is_sure and not is_good and row["relation"] == "same")
            result |= {"icd_code": best.code, "icd_name": best.matched_name} if is_good or not stays else {}
            why = best.evidence.removeprefix(f'Read as "{row["long_form"]}". ')
            result["evidence"] = why if is_good else f"No code is sure; the nearest is {best.code}. {why}"
        else:
            is_detailed = row["details"] is not None and is_good and row["concept_ids"] != best.concept_ids
            is_better = not is_good or (is_sure and best.relation != "same" and row["relation"] == "same")
            stays = (row["is_name"] and not is_detailed) or (
                row["concept_id"] is not None and kind not in asked and is_better
            )
        if not stays:
            result |= {name: getattr(best, name) for name in _REPLACED}
        if not stays or row["concept_ids"] == best.concept_ids or (isinstance(best, Coding) and is_good):
            attributes = best.attributes
    elif asked in ({"drugs"}, {"labs"}) and is_sure and not row["is_name"] and row["stage"] != "shortform":
        result |= {
            "confidence": DOUBTFUL,
            "evidence": "Held back: a name that only looks like the term may be another's.",
        }
    return result | {"attributes": [{"key": key, "value": value} for key, value in attributes.items()]}


def _merged(
    db: Database, answers: pl.DataFrame, decided: pl.DataFrame, mentions: pl.DataFrame, settings: Settings
) -> pl.DataFrame:
    additions = decided.filter(col("concept_ids").is_null()).select(
        "term_id", *PARTED, more="evidence", cap="confidence"
    )
    kept = (
        answers.join(additions, on="term_id", how="left")
        .with_columns(
            confidence=pl.coalesce("cap", "confidence"),
            evidence=pl.concat_str("evidence", "more", separator=" ", ignore_nulls=True).replace("", None),
        )
        .drop("more", "cap")
    )
    replacing = decided.drop_nulls("concept_ids").with_columns(concept_id=col("concept_ids").list.first())
    if replacing.height:
        db.put("answered", replacing.select("concept_id"))
        described = db.query(
            "SELECT concept_id, name, semantic_types FROM concepts SEMI JOIN answered USING (concept_id)"
        )
        replacing = replacing.join(described, on="concept_id")
    allowed = restrictions.permitted(db, replacing, mentions, settings)
    if allowed is None or allowed.is_empty():
        return kept
    allowed = allowed.with_columns(stage=pl.lit("parts"), chosen_by=pl.lit("parts"))
    rivals = answers.join(allowed.select("term_id", own="concept_id"), on="term_id").explode("candidates")
    listed = (
        pl.concat(
            [
                allowed.select("term_id", candidates=pl.struct(field.name for field in CANDIDATE.fields)),
                rivals.filter(col("candidates").struct["concept_id"] != col("own")).select(
                    "term_id", "candidates"
                ),
            ]
        )
        .group_by("term_id")
        .agg(col("candidates").head(settings.top))
    )
    allowed = allowed.join(listed, on="term_id").join(answers.select("term_id", "long_form"), on="term_id")
    return pl.concat([kept.join(allowed, on="term_id", how="anti"), allowed], how="diagonal_relaxed")


def with_ingredients(db: Database, answers: pl.DataFrame) -> pl.DataFrame:
    """Give the answers that are drugs of RxNorm, and have no attributes yet, their ingredients."""
    if not db.value("SELECT 1 FROM drugs LIMIT 1"):
        return answers
    db.put("answered", answers.select("concept_id"))
    own = pl.when(col("attributes").list.len() > 0).then("attributes")
    joined = answers.join(db.run("parts/ingredients"), on="concept_id", how="left")
    return joined.with_columns(attributes=pl.coalesce(own, "made_of")).drop("made_of")
