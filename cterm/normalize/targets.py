"""Put beside each answer its codes in the wanted sources."""

import re
from collections.abc import Sequence

import polars as pl
from polars import col

from cterm.normalize.answer import Answer, Coded
from cterm.normalize.codes.classification import classification_of
from cterm.normalize.tables import Code, Tables
from cterm.records import CODE
from cterm.settings import ICD10CM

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
            if code and is_range(code, source):
                code = title = None
            every = {each.code for listed in own.values() for each in listed}
            every.update(code.split("|") if code else ())
            codes_only = sorted(each for each in every if not is_range(each, source))
            answer.coded[source] = Coded(codes_only, code, title)


def add_mapped_concepts(answers: Sequence[Answer], tables: Tables) -> None:
    """Where a text was given a code that OMOP maps to several concepts, give its answer all of them."""
    if split := classification_of(tables.db).split:
        for answer in (each for each in answers if each.stage == "parts"):
            more = [each for code in answer.best_codes(ICD10CM) for each in split.get(code, ())]
            answer.concept_ids = list(dict.fromkeys([*answer.concept_ids, *more]))


def is_range(code: str, source: str) -> bool:
    """A block or chapter of ICD-10 is no code to record."""
    return source.startswith("ICD10") and bool(_RANGE.search(code))


def _best(codes: list[Code], name: str | None) -> Code | None:
    """That of the name reached, else that of the preferred name, else one that the source itself names."""
    written = (name or "").split("|")
    return min(
        codes,
        key=lambda each: (each.code not in written, name not in each.spellings, -each.preference, each.code),
        default=None,
    )


def prefixed_codes(sources: tuple[str, ...]) -> pl.Expr:
    """The best codes of a result row as SOURCE:code, joined by |; null if it has none."""
    codes = [
        f"{source}:" + col(CODE + source).str.replace_all("|", f"|{source}:", literal=True)
        for source in sources
    ]
    return pl.concat_str(*codes, pl.lit(None, pl.String), separator="|", ignore_nulls=True).replace("", None)
