"""Create or upgrade a file's schema with Alembic."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import URL, NullPool, create_engine
from sqlalchemy.schema import SetColumnComment, SetTableComment

from cterm.db.schema import metadata
from cterm.resources import resource


def migrate(path: Path) -> None:
    """Bring the file to the newest format, creating it if need be, and set its comments."""
    config = Config()
    config.set_main_option("script_location", str(resource("migrations")).replace("%", "%%"))
    engine = create_engine(URL.create("duckdb", database=str(path)), poolclass=NullPool)
    with engine.begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        for table in metadata.sorted_tables:
            connection.execute(SetTableComment(table))
            for column in table.columns:
                connection.execute(SetColumnComment(column))
    engine.dispose()
