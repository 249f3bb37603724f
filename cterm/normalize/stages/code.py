"""The `code` stage: a term that is an id or a source's code is looked up."""

import re
from collections.abc import Sequence

import polars as pl

from cterm.db.session import Database
from cterm.normalize.answer import Answer
from cterm.normalize.tables import Tables
from cterm.shortforms.forms import heads_in
from cterm.shortforms.senses import Lexicon
from cterm.text.words import checksum, stems

# With its source; or a letter and digits, as in ICD and MeSH; or LOINC's check digit. Never a bare number.
_CODE = re.compile(
    r"[A-Za-z][\w-]*: ?[\w.:-]*\d[\w.-]*|(?i:rxnorm|rxcui|loinc|snomed\w*|sctid|icd[\w-]*) \S+|"
    r"[A-Za-z]{1,2}\d[\dA-Za-z.]+|\d{2,7}-\d"
)
_LONGEST = 100


def bare_code(code: str) -> str:
    """A code or id as the filter has it: in capitals, and without dots."""
    return code.upper().replace(".", "")


def look_up_codes(db: Database, ids: pl.Series, to: tuple[str, ...]) -> pl.DataFrame:
    """For each `id` that means a concept: `concept_id`, `name`, `semantic_types`, `source`, `code`,
    `is_retired`.
    """
    db.put("ids", ids.unique().to_frame("id"))
    return db.run("normalize/code", to=list(to) or None)


def coded_answers(terms: Sequence[str], tables: Tables, to: tuple[str, ...]) -> dict[str, Answer]:
    """The answers for the terms that are codes. A name or short form, such as B12, is left to the other
    stages.
    """
    ids = {
        term: text
        for term in terms
        if len(text := " ".join(term.split())) <= _LONGEST and _CODE.fullmatch(text)
    }
    if not ids:
        return {}
    keys = {text.lower(): checksum(stems(text.lower())) for text in ids.values()}
    names, senses = tables.names(keys.values()), Lexicon(tables.db, heads_in(" ".join(keys)))
    words = {
        key
        for key, each in keys.items()
        if senses.senses(key) or any(name.key == key for name in names[each])
    }
    asked = [text for text in ids.values() if to or text.lower() not in words]
    asked = [
        text
        for text in asked
        if tables.filter.among(list(map(bare_code, [text, re.split(": ?| ", text, maxsplit=1)[-1]])))
    ]
    if not asked:
        return {}
    with tables.db.reused() as work:
        rows = (
            look_up_codes(work, pl.Series(asked), to)
            .select("id", "concept_id", "source", "code", "is_retired")
            .rows()
        )
    concepts, found = tables.concepts([row[1] for row in rows]), {}
    for text, concept_id, source, code, is_retired in rows:
        if text.lower() not in words or source in to:
            what = f"the {source} code {code}" if source else "this concept's id"
            what = "a retired id, which this concept replaces" if is_retired else what
            found[text] = f"The term is {what}.", concept_id, code
    return {
        term: Answer(
            reason, [concept_id], concepts[concept_id], "code", "only_candidate", 1.0, "same", code
        ).listing_itself(1)
        for term, text in ids.items()
        if text in found
        for reason, concept_id, code in [found[text]]
    }
