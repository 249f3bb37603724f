"""The `reviewed` stage: a reviewer's decision ends the search."""

from collections.abc import Sequence

import polars as pl

from cterm.db.lookup import Lookup, Row
from cterm.normalize.answer import Answer, Coded
from cterm.normalize.tables import Tables
from cterm.text.words import fold


def decided_keys(terms: Sequence[str], tables: Tables) -> dict[str, str]:
    """The keys of those terms that may have a decision, in the file or in its journal."""
    db = tables.db
    stored = db.kept(decided_keys, lambda: {key for (key,) in db.read("SELECT key FROM reviews")})
    if not stored and not db.journaled:
        return {}
    return {term: key for term in terms if (key := fold(term)) in stored or key in db.journaled}


def reviewed_answers(keys: dict[str, str], tables: Tables, to: tuple[str, ...]) -> dict[str, Answer]:
    """The answer of each term that has a decision, unless a concept that was decided on is gone."""
    # A new look-up each time, since the journal may change a decision at any moment.
    decisions = Lookup(tables.db, "reviews", "key", "term, concept_ids, relation, codes", _first)(
        keys.values()
    )
    concepts = tables.concepts([concept_id for row in decisions.values() if row for concept_id in row[2]])
    answers = {}
    for term, key in keys.items():
        if (row := decisions[key]) and all(concepts[concept_id] for concept_id in row[2]):
            _, written, ids, relation, _codes = row
            reason = (
                "A reviewer decided on this concept."
                if ids
                else "A reviewer decided that the term has no concept."
            )
            answers[term] = Answer(
                reason, ids, concepts[ids[0]] if ids else None, "reviewed", "reviewer", 1.0, relation, written
            )
    coded = [(term, row[4]) for term in answers if to and (row := decisions[keys[term]]) and row[4]]
    if coded:  # a reviewer who saw or chose a code gets that one, and not another of the concept's
        with tables.db.reused() as work:
            work.put("decided_codes", pl.DataFrame(coded, ["term_id", "decided_codes"], orient="row"))
            for term, source, code, title in work.run("export/decided_codes").rows():
                answers[term].coded = (answers[term].coded or {}) | {source: Coded([], code, title)}
    return answers


def _first(_: str, rows: list[Row]) -> Row | None:
    return rows[0] if rows else None
