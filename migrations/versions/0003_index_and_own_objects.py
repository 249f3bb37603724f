"""Add ICD-10-CM's index and notes, the scopes of decisions, and two records in `meta`.

One says which derived tables and macros are cterm's, so that those which a release gives up can be dropped.
The other is the id by which a journal knows its database.
"""

from typing import Any

from alembic import op
from sqlalchemy import ARRAY, BigInteger, Column, Integer, Text

from cterm.errors import CtermError

revision = "0003"
down_revision = "0002"

ADDED: dict[str, dict[str, Any]] = {
    "index_terms": {
        **{"part": Text, "place": BigInteger, "level": Integer, "title": Text, "modifiers": Text},
        **{"code": Text, "manifestation": Text, "see": Text, "see_also": Text, "cells": ARRAY(Text)},
    },
    "code_notes": {"code": Text, "kind": Text, "place": BigInteger, "note": Text},
}
PRESENT = "SELECT lower(table_name) FROM information_schema.tables WHERE table_schema = 'main'"
# Those of the formats before, which recorded none. Any other in a file is its user's.
TABLES = (
    "bags broadenings chooser classification contrasts core_words cores drugs edit_patterns exact_answers "
    "lab_tests letter_sums lineages part_words pattern_examples phrases postings rewrites sense_weights "
    "senses signatures trained_names type_cues type_rules whole_words word_swaps word_trigrams words"
)
MACROS = (
    "ancestors bag character_checksum content_words descendants fold is_qualifier is_subconcept "
    "letter_sum loosen ngrams normalize_term normalize_terms numerals plain_words rarity rewritten "
    "shared_letters source_name spell_out split_words stem stems trigrams word_checksum word_role"
)


def upgrade() -> None:
    present = set(op.get_bind().exec_driver_sql(PRESENT).scalars())
    for name, columns in ADDED.items():
        if name in present:
            raise CtermError(
                f'The database has a table of your own called "{name}", and this version of cterm needs that '
                f"name; nothing was changed. In a DuckDB client, run: ALTER TABLE {name} RENAME TO my_{name}"
            )
        op.create_table(name, *(Column(column, kind) for column, kind in columns.items()))
    for name in "reviews", "review_history":
        for column in "details", "target", "long_form", "scope":
            op.add_column(name, Column(column, Text))
        op.execute(f"UPDATE {name} SET scope = ''")
    op.execute("INSERT INTO meta VALUES ('database_id', uuid())")
    # A file has derived tables only if steps ran in it, and a version unless it is new.
    op.execute(f"INSERT INTO meta SELECT 'derived_tables', '{TABLES}' WHERE EXISTS (FROM steps)")
    op.execute(f"INSERT INTO meta SELECT 'macros', '{MACROS}' FROM meta WHERE key = 'cterm_version'")
    op.execute(
        """INSERT INTO meta SELECT 'upgraded_from', '0002' FROM meta
        WHERE key = 'cterm_version' AND NOT EXISTS (FROM meta WHERE key = 'upgraded_from')"""
    )
