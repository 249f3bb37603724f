"""Put beside each answer its codes in the wanted sources."""

import re
from collections.abc import Sequence

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.tables import Code, Tables, tables_of
from cterm.records import CODE

# A block or chapter of ICD-10 is no code to record.
_RANGE = re.compile(r"[A-Z]\w\w(\.\w+)?-[A-Z]")


def add_codes(answers: Sequence[Answer], tables: Tables, sources: tuple[str, ...]) -> None:
    """Give the answers their codes. The best one that a stage or a reviewer has settled on stays."""
    ids = [concept_id for answer in answers for concept_id in answer.concept_ids]
    codes, concepts = tables.codes(ids), tables.concepts(ids)
    for answer in answers:
        settled, answer.coded = answer.coded or {}, {}
        for source in sources:
            own = {
                each: [code for code in codes[each] if code.source == source] for each in answer.concept_ids
            }
            best = [
                (code.code, code.title or concept.name)
                for each, listed in own.items()
                if (code := _best(listed, answer.matched_name)) and (concept := concepts[each])
            ]
            chosen = ["|".join(each) for each in zip(*best, strict=True)]
            if not chosen or (source.startswith("ICD10") and _RANGE.search(chosen[0])):
                chosen = []
            code_and_title = settled[source][1:] if source in settled else chosen or (None, None)
            answer.coded[source] = Coded(
                sorted({code.code for listed in own.values() for code in listed}), *code_and_title
            )


def _best(codes: list[Code], name: str | None) -> Code | None:
    """That of the name reached, else that of the preferred name, else one that the source itself names."""
    return min(
        codes,
        key=lambda each: (each.code != name, name not in each.spellings, -each.preference, each.code),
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


def prefixed_codes(sources: tuple[str, ...]) -> pl.Expr:
    """The best codes of a result row as SOURCE:code, joined by |; null if it has none."""
    codes = [
        f"{source}:" + col(CODE + source).str.replace_all("|", f"|{source}:", literal=True)
        for source in sources
    ]
    return pl.concat_str(*codes, pl.lit(None, pl.String), separator="|", ignore_nulls=True).replace("", None)
