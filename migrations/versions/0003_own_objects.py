"""Record which derived tables and macros are cterm's, so that one which a release gives up can be dropped."""

from alembic import op

revision = "0003"
down_revision = "0002"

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
    # A file has derived tables only if steps ran in it, and a version unless it is new.
    op.execute(f"INSERT INTO meta SELECT 'derived_tables', '{TABLES}' WHERE EXISTS (FROM steps)")
    op.execute(f"INSERT INTO meta SELECT 'macros', '{MACROS}' FROM meta WHERE key = 'cterm_version'")
    op.execute(
        """INSERT INTO meta SELECT 'upgraded_from', '0002' FROM meta
        WHERE key = 'cterm_version' AND NOT EXISTS (FROM meta WHERE key = 'upgraded_from')"""
    )
