import duckdb
from alembic.script import ScriptDirectory
from sqlalchemy import create_engine

from cterm.db.migrate import migrate
from cterm.db.reading import FORMATS
from cterm.db.schema import given_tables, metadata
from cterm.resources import resource

COLUMNS = """SELECT table_name, column_name, data_type, comment FROM duckdb_columns()
    WHERE NOT internal AND table_name <> 'alembic_version' ORDER BY table_name, column_index"""


def test_the_migrations_give_the_schema(tmp_path):
    migrate(tmp_path / "migrated.duckdb")
    engine = create_engine(f"duckdb:///{tmp_path / 'described.duckdb'}")
    metadata.create_all(engine, given_tables())
    engine.dispose()
    with (
        duckdb.connect(tmp_path / "migrated.duckdb") as one,
        duckdb.connect(tmp_path / "described.duckdb") as other,
    ):
        assert one.sql(COLUMNS).fetchall() == other.sql(COLUMNS).fetchall()


def test_a_migration_writes_only_where_a_comment_differs(own_db):
    before = own_db.read_bytes()
    migrate(own_db)
    assert own_db.read_bytes() == before
    with duckdb.connect(own_db) as client:
        columns = client.sql(COLUMNS).fetchall()
        client.execute("COMMENT ON COLUMN names.name IS 'Of an earlier release.'")
    migrate(own_db)
    with duckdb.connect(own_db) as client:
        assert client.sql(COLUMNS).fetchall() == columns


def test_readers_know_every_revision():
    revisions = ScriptDirectory(str(resource("migrations"))).walk_revisions()
    assert tuple(revision.revision for revision in revisions)[::-1] == FORMATS


def test_everything_in_the_file_has_a_comment(mini_db):
    with duckdb.connect(mini_db, read_only=True) as db:
        bare = db.sql(
            """SELECT table_name FROM duckdb_tables() WHERE comment IS NULL
            UNION ALL SELECT function_name FROM duckdb_functions() WHERE NOT internal AND comment IS NULL"""
        )
        assert bare.fetchall() == [("alembic_version",)]
