"""Create or upgrade a file's given tables with Alembic, and create derived ones from their definitions."""

import re
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, NullPool, Table, create_engine
from sqlalchemy.schema import CreateTable, SetColumnComment, SetTableComment

from cterm.db.schema import given_tables, metadata
from cterm.db.session import CATALOG, Database
from cterm.errors import CtermError
from cterm.resources import resource

_DIALECT = create_engine("duckdb://").dialect
_COMMENTS = """SELECT table_name, NULL, comment FROM duckdb_tables() WHERE schema_name = 'main'
    UNION ALL SELECT table_name, column_name, comment FROM duckdb_columns() WHERE schema_name = 'main'"""


def migrate(path: Path) -> None:
    """Bring the file to the newest format, creating it if need be, and set its comments."""
    config = Config()
    config.set_main_option("script_location", str(resource("migrations")).replace("%", "%%"))
    engine = create_engine(URL.create("duckdb", database=str(path)), poolclass=NullPool)
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        # Setting a comment makes DuckDB rewrite the table, which is slow for a large one.
        present = set(map(tuple, connection.exec_driver_sql(_COMMENTS)))
        for table in given_tables():
            wanted = {(table.name, each.name, each.comment) for each in table.columns}
            if not present >= {(table.name, None, table.comment), *wanted}:
                for comment in _comments(table):
                    connection.execute(comment)
    engine.dispose()


def recreate(db: Database, name: str) -> None:
    """Make a derived table afresh, empty."""
    table = metadata.tables[name]
    statements = [each.compile(dialect=_DIALECT) for each in (CreateTable(table), *_comments(table))]
    db.connection.execute(";".join([f"DROP TABLE IF EXISTS {name}", *map(str, statements)]))


def drop_leftovers(db: Database) -> None:
    """Drop the derived tables and macros that an earlier release made, and that this one does not define.

    `meta` records which are cterm's, because users keep tables and macros of their own in the file.
    """
    tables = {name: each.comment for name, each in metadata.tables.items() if not each.info["given"]}
    sql = "".join(path.read_text(encoding="utf-8") for path in resource("sql").rglob("*.sql"))
    macros = set(re.findall(r"CREATE OR REPLACE MACRO (\w+)", sql))
    own_tables, own_macros = (db.meta().get(key, "").split() for key in ("derived_tables", "macros"))
    here = f"WHERE database_name = '{CATALOG}' AND schema_name = 'main'"
    for name, comment in db.query(f"SELECT lower(table_name), comment FROM duckdb_tables() {here}").rows():
        if name in own_tables and name not in tables:
            db.connection.execute(f"DROP TABLE {CATALOG}.{name}")
        elif name in tables and name not in own_tables and comment != tables[name]:
            raise CtermError(
                f'The database has a table of your own called "{name}", and this version of cterm needs that '
                f"name; nothing was changed. In a DuckDB client, run: ALTER TABLE {name} RENAME TO my_{name}"
            )
    functions = db.query(f"SELECT DISTINCT function_name, function_type FROM duckdb_functions() {here}")
    for name, kind in functions.rows():
        if name in own_macros and name not in macros:
            db.connection.execute(f"DROP MACRO {'TABLE' if kind == 'table_macro' else ''} {CATALOG}.{name}")
    db.set_meta(derived_tables=" ".join(sorted(tables)), macros=" ".join(sorted(macros)))


def _comments(table: Table) -> list[SetTableComment | SetColumnComment]:
    return [SetTableComment(table), *map(SetColumnComment, table.columns)]
