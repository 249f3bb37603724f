"""Add the hierarchy, properties, review history and steps. Derived tables leave the migrations' care."""

from typing import Any

from alembic import op
from sqlalchemy import ARRAY, BigInteger, Column, Text

revision = "0002"
down_revision = "0001"

ADDED: dict[str, Any] = {"codes": ARRAY(Text), "reviewer": Text, "decided_at": Text, "comment": Text}
DECISION: dict[str, Any] = {
    **{"term": Text, "key": Text, "concept_ids": ARRAY(Text), "relation": Text, "decision": Text},
    **ADDED,
}
TABLES: dict[str, dict[str, Any]] = {
    "steps": {"step": Text, "version": Text, "fingerprint": Text},
    "parents": {"concept_id": Text, "parent_id": Text, "source": Text},
    "relations": {"concept_id": Text, "relation": Text, "other_id": Text, "source": Text},
    "properties": {"concept_id": Text, "source": Text, "code": Text, "property": Text, "value": Text},
    "span_counts": {"corpus": Text, "span": Text, "occurrences": BigInteger, "marked": BigInteger},
    "site_triggers": {"corpus": Text, "trigger": Text, "kind": Text, "direction": Text},
    "review_history": {**DECISION, "event_id": Text, "sequence": BigInteger, "replaced": Text},
}
DERIVED = (
    *(
        "edit_patterns",
        "pattern_examples",
        "rewrites",
        "contrasts",
        "word_swaps",
        "signatures",
        "letter_sums",
    ),
    *("bags", "words", "word_trigrams", "postings", "chooser", "senses", "sense_weights", "phrases"),
    *("whole_words", "trained_names", "type_rules", "type_cues"),
)


def upgrade() -> None:
    for name, columns in TABLES.items():
        op.create_table(name, *(Column(column, kind) for column, kind in columns.items()))
    for name in DERIVED:
        op.drop_table(name)
    for column, kind in ADDED.items():
        op.add_column("reviews", Column(column, kind))
    op.execute(
        """INSERT INTO review_history BY NAME
        SELECT *, md5(key) AS event_id, row_number() OVER (ORDER BY key) AS sequence FROM reviews ORDER BY
        key"""
    )
    # Format 0001 kept only whether a name is exact. In OMOP an inexact one is mapped, perhaps uphill.
    op.execute(
        """CREATE OR REPLACE TABLE names AS SELECT *, CASE
            WHEN is_exact THEN 'same'
            WHEN NOT contains((SELECT max(value) FROM meta WHERE key = 'format'), 'omop') THEN 'related'
            WHEN bool_or(is_exact) OVER (PARTITION BY key, concept_id) THEN 'same'
            ELSE 'broader'
        END AS relation FROM names ORDER BY key, concept_id, name, source"""
    )
    op.execute("DELETE FROM meta WHERE key IN ('senses_digest', 'pattern_threshold')")
    op.execute("INSERT INTO meta SELECT 'upgraded_from', '0001' FROM meta WHERE key = 'cterm_version'")
