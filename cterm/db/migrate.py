"""Create or upgrade a file's given tables with Alembic, and create derived ones from their definitions."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, NullPool, Table, create_engine
from sqlalchemy.schema import CreateTable, SetColumnComment, SetTableComment

from cterm.db.schema import given_tables, metadata
from cterm.db.session import Database
from cterm.resources import resource

_DIALECT = create_engine("duckdb://").dialect


def migrate(path: Path) -> None:
    """Bring the file to the newest format, creating it if need be, and set its comments."""
    config = Config()
    config.set_main_option("script_location", str(resource("migrations")).replace("%", "%%"))
    engine = create_engine(URL.create("duckdb", database=str(path)), poolclass=NullPool)
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        for table in given_tables():
            for comment in _comments(table):
                connection.execute(comment)
    engine.dispose()


def recreate(db: Database, name: str) -> None:
    """Make a derived table afresh, empty."""
    table = metadata.tables[name]
    statements = [each.compile(dialect=_DIALECT) for each in (CreateTable(table), *_comments(table))]
    db.connection.execute(";".join([f"DROP TABLE IF EXISTS {name}", *map(str, statements)]))


def _comments(table: Table) -> list[SetTableComment | SetColumnComment]:
    return [SetTableComment(table), *map(SetColumnComment, table.columns)]
