"""What ends every write, and the counts that a build and `info` report."""

from cterm.db.session import Database
from cterm.derive.running import derive
from cterm.review.retired import follow_retired_ids, report_lost_concepts

_KEPT = {
    "concepts": "concepts WHERE origin = 'vocabulary'",
    "names": "names",
    "codes": "codes",
    "is-a links": "parents",
    "other relations": "relations",
    "sources": "sources",
    "semantic types": "semantic_types",
    "retired ids": "retired_ids",
    "lay terms": "lay_terms",
    "training corpora": "corpora",
    "reviewed terms": "(SELECT DISTINCT key FROM reviews)",
}
# These are reported only where there are some: a database without its own borrows the starter's.
_KEPT_IF_ANY = {"index terms": "index_terms", "notes on codes": "code_notes"}
_LEARNED = {
    "character patterns": "edit_patterns WHERE is_used AND origin = 'vocabulary' AND unit = 'char'",
    "word patterns": "edit_patterns WHERE is_used AND origin = 'vocabulary' AND unit = 'word'",
    "patterns refused for their scores": "edit_patterns WHERE NOT is_used AND origin = 'vocabulary'",
    "patterns borrowed from the starter": "edit_patterns WHERE is_used AND origin = 'starter'",
    "patterns from training": "edit_patterns WHERE is_used AND origin = 'training'",
    "contrasts": "contrasts",
    "broadening words": "broadenings",
    "subconcept signatures": "(SELECT DISTINCT concept_id, key FROM signatures)",
}


def finish(db: Database) -> None:
    """After a change to given tables: keep the decisions in step, and run the stale steps."""
    follow_retired_ids(db)
    derive(db)
    report_lost_concepts(db)


def contents(db: Database) -> tuple[dict[str, int], dict[str, int]]:
    """How much of each thing a database has loaded, and has learned."""
    kept, if_any, learned = (
        {what: db.value(f"SELECT count(*) FROM {rows}") for what, rows in each.items()}
        for each in (_KEPT, _KEPT_IF_ANY, _LEARNED)
    )
    return kept | {what: count for what, count in if_any.items() if count}, learned
