"""What the ids and codes that a reviewer ticked or typed stand for."""

from typing import NamedTuple

import polars as pl

from cterm.db.session import Database, literal
from cterm.errors import CtermError
from cterm.normalize.answer import Answer
from cterm.normalize.codes.resolving import listed_meanings
from cterm.normalize.codes.titles import titles_of
from cterm.normalize.concept_codes import concept_codes
from cterm.normalize.stages.code import coded_answers
from cterm.normalize.tables import Tables, tables_of
from cterm.settings import ICD10CM, Settings


class Picks(NamedTuple):
    """Concepts, and their codes as SOURCE:code."""

    concept_ids: list[str]
    codes: list[str]


def chosen(db: Database, shown: Picks, typed: list[str], to: tuple[str, ...]) -> Picks:
    """What the reviewer was shown and chose, then what they typed. Beside any code, each has its own."""
    tables = tables_of(db)
    picked, added = ([_meant(each, tables, to) for each in texts] for texts in (shown.concept_ids, typed))
    ids = list(dict.fromkeys(each for one in picked + added for each in one.concept_ids))
    # A code in the place of an id has replaced the codes that the row still shows.
    if shown.codes and not all(each.codes for each in picked):
        picked = [Picks([], [*shown.codes, *(code for each in picked for code in each.codes)])]
    named = [code.partition(":")[0] for each in picked + added for code in each.codes]
    codes = [code for each in picked for code in each.codes or _best_codes(db, each, named)]
    codes += [code for each in added for code in each.codes or _best_codes(db, each, [*to, *named])]
    return Picks(ids, list(titles_of(codes, ids, tables)))


def _best_codes(db: Database, choice: Picks, sources: list[str]) -> list[str]:
    concepts = pl.DataFrame({"concept_id": choice.concept_ids}).with_columns(matched_name=None)
    listed = concept_codes(db, concepts, tuple(dict.fromkeys(sources))) if sources else ()
    return [code for each in listed if each for code in each.split("|")]


def _meant(text: str, tables: Tables, to: tuple[str, ...]) -> Picks:
    """An id means itself, and a code what it does as a term."""
    if tables.concepts([text])[text]:
        return Picks([text], [])
    listed = listed_meanings([(text, None)], tables, to).get((text, None))
    if listed is None or listed.source:
        # With ICD-10-CM as the target, a bare number would be ICD-9-CM's.
        settings = Settings(to=to if text.isdigit() else (*to, ICD10CM))
        answer = coded_answers([text], tables, settings, lambda texts, _: [Answer() for _ in texts]).get(text)
        if answer and answer.best_codes(ICD10CM):
            if not answer.is_sure or answer.unmatched_words:
                raise CtermError(
                    f'"{text[:60]}" is no one code. Type each with its source, as in ICD10CM:I10.'
                )
            return Picks(answer.concept_ids, [f"{ICD10CM}:{each}" for each in answer.best_codes(ICD10CM)])
    if listed is None or not listed.concept_ids:
        raise CtermError(
            f'the vocabulary has no concept or code "{text[:60]}". Look one up with cterm search.'
        )
    if listed.source and listed.source not in to:
        sources = tables.db.read(
            f"SELECT DISTINCT source FROM codes WHERE code = {literal(text)} ORDER BY ALL"
        )
        if sources[1:]:
            raise CtermError(f'several sources have the code "{text}". Type it as in {sources[0][0]}:{text}.')
    return Picks(listed.concept_ids, [f"{listed.source}:{listed.code}"] if listed.source else [])
