"""The codes of concepts that no term has reached: a reviewer's candidates, or a column of ids."""

from collections.abc import Sequence

import polars as pl

from cterm.db.session import Database
from cterm.normalize.answer import Answer
from cterm.normalize.codes.classification import classification_of
from cterm.normalize.engine import engine_of
from cterm.normalize.tables import Concept, tables_of
from cterm.normalize.targets import add_codes, is_range
from cterm.normalize.terms import Question
from cterm.settings import ICD10CM, Settings


def concept_codes(db: Database, concepts: pl.DataFrame, sources: tuple[str, ...]) -> pl.Series:
    """For each `concept_id`, reached by its `matched_name`, the best code in each source, as SOURCE:code.

    A category of ICD-10-CM gives way to the billable code under it that its concept's name is given.
    """
    rows, classification = concepts.select("concept_id", "matched_name").rows(), classification_of(db)
    answers = [Answer(concept_ids=[concept_id], matched_name=name) for concept_id, name in rows]
    add_codes(answers, tables_of(db), sources)
    own = [
        {source: coded.code for source, coded in (each.coded or {}).items() if coded.code} for each in answers
    ]
    entries = {at: classification.find(codes[ICD10CM]) for at, codes in enumerate(own) if ICD10CM in codes}
    categories = {at: each for at, each in entries.items() if each and not each.is_billable}
    billable = (
        queried_codes(db, [each.concept_id for each in categories.values()], ICD10CM) if categories else {}
    )
    for at, entry in categories.items():
        under = (code for code in billable[entry.concept_id] if code.startswith(entry.code))
        own[at][ICD10CM] = next(under, entry.code)
    return pl.Series("codes", ["|".join(map(":".join, each.items())) or None for each in own], pl.String)


def queried_codes(db: Database, ids: Sequence[str], source: str) -> dict[str, list[str]]:
    """For each known concept, the codes that its name is given, or its own if that name leads elsewhere."""
    tables = tables_of(db)
    concepts = [each for each in tables.concepts(ids).values() if each]
    if source == ICD10CM and not classification_of(db).is_empty:
        return _billable_codes(db, concepts)
    answers = _read(db, [each.name for each in concepts], (source,))
    own = [Answer(concept_ids=[each.id], matched_name=each.name) for each in concepts]
    add_codes(own, tables, (source,))
    return {
        each.id: (answer if answer.concept_ids == [each.id] else alone).best_codes(source)
        for each, answer, alone in zip(concepts, answers, own, strict=True)
    }


def _billable_codes(db: Database, concepts: list[Concept]) -> dict[str, list[str]]:
    """A billable title is its code. The coder reads any other name, and may answer with a code's concept."""
    classification, codes = classification_of(db), tables_of(db).codes([each.id for each in concepts])
    listed = {id: [each for each in found if each.source == ICD10CM] for id, found in codes.items()}
    classification.fetch(each.code for found in listed.values() for each in found)
    own = {
        id: [entry for each in found if (entry := classification.find(each.code)) and entry.concept_id == id]
        for id, found in listed.items()
    }
    best = {
        concept.id: [
            each.code for each in own[concept.id] if each.is_billable and each.title == concept.name
        ][:1]
        for concept in concepts
    }
    left = [each for each in concepts if not best[each.id]]
    names = [each.name for each in left]
    for concept, answer, uncoded in zip(
        left, _read(db, names, (ICD10CM,)), _read(db, names, ()), strict=True
    ):
        entries = own[concept.id]
        given = [
            each.code
            for each in map(classification.find, answer.best_codes(ICD10CM))
            if each and each.is_billable
        ]
        under = [code for code in given if code.startswith(tuple(each.code for each in entries))]
        is_title = any(each.title == concept.name for each in entries)
        is_block = any(is_range(each.code, ICD10CM) and each.spellings for each in listed[concept.id])
        if answer.concept_ids == [concept.id] and (under or not is_title):
            best[concept.id] = given
        elif entries:
            best[concept.id] = under or [each.code for each in entries if each.is_billable][:1]
        elif answer.stage == "parts" and uncoded.concept_ids == [concept.id] and not is_block:
            best[concept.id] = given
    return best


def _read(db: Database, names: list[str], to: tuple[str, ...]) -> list[Answer]:
    return engine_of(db, Settings(to=to).without(("reviewed",))).in_batches(
        [Question(each) for each in names]
    )
