"""Put beside each answer its codes in the wanted sources."""

import re
from collections.abc import Sequence

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.codes.classification import classification_of
from cterm.normalize.stages.code import TextReader
from cterm.normalize.tables import Code, Concept, Tables, tables_of
from cterm.records import CODE
from cterm.settings import ICD10CM

# A block or chapter of ICD-10 is no code to record.
_RANGE = re.compile(r"[A-Z]\w\w(\.\w+)?-[A-Z]")


def add_codes(answers: Sequence[Answer], tables: Tables, sources: tuple[str, ...]) -> None:
    """Give the answers their codes. The best one that a stage or a reviewer has settled on stays."""
    ids = [concept_id for answer in answers for concept_id in answer.concept_ids]
    codes, concepts = tables.codes(ids), tables.concepts(ids)
    for answer in answers:
        settled, answer.coded = answer.coded or {}, {}
        for source in sources:
            own = {each: [one for one in codes[each] if one.source == source] for each in answer.concept_ids}
            best = [
                (found.code, found.title or concept.name)
                for each, listed in own.items()
                if (found := _best(listed, answer.matched_name)) and (concept := concepts[each])
            ]
            chosen = ["|".join(each) for each in zip(*dict(best).items(), strict=True)]
            code, title = settled[source][1:] if source in settled else chosen or (None, None)
            if code and _is_range(code, source):
                code = title = None
            every = {each.code for listed in own.values() for each in listed}
            every.update(code.split("|") if code else ())
            codes_only = sorted(each for each in every if not _is_range(each, source))
            answer.coded[source] = Coded(codes_only, code, title)


def add_mapped_concepts(answers: Sequence[Answer], tables: Tables) -> None:
    """Where a text was given a code that OMOP maps to several concepts, give its answer all of them."""
    if split := classification_of(tables.db).split:
        for answer in (each for each in answers if each.stage == "parts"):
            more = [each for code in answer.best_codes(ICD10CM) for each in split.get(code, ())]
            answer.concept_ids = list(dict.fromkeys([*answer.concept_ids, *more]))


def _is_range(code: str, source: str) -> bool:
    return source.startswith("ICD10") and bool(_RANGE.search(code))


def _best(codes: list[Code], name: str | None) -> Code | None:
    """That of the name reached, else that of the preferred name, else one that the source itself names."""
    written = (name or "").split("|")
    return min(
        codes,
        key=lambda each: (each.code not in written, name not in each.spellings, -each.preference, each.code),
        default=None,
    )


def concept_codes(db: Database, concepts: pl.DataFrame, sources: tuple[str, ...]) -> pl.Series:
    """For each `concept_id`, reached by its `matched_name`, the best code in each source, as SOURCE:code."""
    rows = concepts.select("concept_id", "matched_name").rows()
    answers = [Answer(concept_ids=[concept_id], matched_name=name) for concept_id, name in rows]
    add_codes(answers, tables_of(db), sources)
    listed = (
        "|".join(f"{source}:{coded.code}" for source, coded in (each.coded or {}).items() if coded.code)
        for each in answers
    )
    return pl.Series("codes", [each or None for each in listed], pl.String)


def queried_codes(ids: Sequence[str], source: str, tables: Tables, read: TextReader) -> dict[str, list[str]]:
    """For each known concept, the codes that its name is given, or its own if that name leads elsewhere."""
    concepts = [each for each in tables.concepts(ids).values() if each]
    if source == ICD10CM and not classification_of(tables.db).is_empty:
        return _billable_codes(concepts, tables, read)
    answers = read([each.name for each in concepts], (source,))
    own = [Answer(concept_ids=[each.id], matched_name=each.name) for each in concepts]
    add_codes(own, tables, (source,))
    return {
        each.id: (answer if answer.concept_ids == [each.id] else alone).best_codes(source)
        for each, answer, alone in zip(concepts, answers, own, strict=True)
    }


def _billable_codes(concepts: list[Concept], tables: Tables, read: TextReader) -> dict[str, list[str]]:
    """A billable title is its code. The coder reads any other name, and may answer with a code's concept."""
    classification, codes = classification_of(tables.db), tables.codes([each.id for each in concepts])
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
    for concept, answer, uncoded in zip(left, read(names, (ICD10CM,)), read(names, ()), strict=True):
        entries = own[concept.id]
        given = [
            each.code
            for each in map(classification.find, answer.best_codes(ICD10CM))
            if each and each.is_billable
        ]
        under = [code for code in given if code.startswith(tuple(each.code for each in entries))]
        is_title = any(each.title == concept.name for each in entries)
        is_block = any(_is_range(each.code, ICD10CM) and each.spellings for each in listed[concept.id])
        if answer.concept_ids == [concept.id] and (under or not is_title):
            best[concept.id] = given
        elif entries:
            best[concept.id] = under or [each.code for each in entries if each.is_billable][:1]
        elif answer.stage == "parts" and uncoded.concept_ids == [concept.id] and not is_block:
            best[concept.id] = given
    return best


def prefixed_codes(sources: tuple[str, ...]) -> pl.Expr:
    """The best codes of a result row as SOURCE:code, joined by |; null if it has none."""
    codes = [
        f"{source}:" + col(CODE + source).str.replace_all("|", f"|{source}:", literal=True)
        for source in sources
    ]
    return pl.concat_str(*codes, pl.lit(None, pl.String), separator="|", ignore_nulls=True).replace("", None)
