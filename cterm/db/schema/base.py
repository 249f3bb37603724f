"""What every table definition shares."""

from typing import Any

from sqlalchemy import ARRAY, Column, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

metadata = MetaData()

TEXTS: ARRAY[str] = ARRAY(Text)

Kind = TypeEngine[Any] | type[TypeEngine[Any]]


def table(
    name: str, comment: str, /, *, kept: bool = False, private: bool = False, **columns: tuple[Kind, str]
) -> Table:
    """Define a table from `column=(type, comment)` pairs.

    A `kept` table holds users' own work and survives a rebuild. A `private` one may hold patient
    text: a file with rows in it is readable by its owner only. No table has a primary key, since
    DuckDB would build an index for it in memory.
    """
    defined = [Column(column, kind, comment=note) for column, (kind, note) in columns.items()]
    return Table(name, metadata, *defined, comment=comment, info={"kept": kept, "private": private})


table(
    "meta",
    "Facts about this build: the cterm version, the release, the options.",
    key=(Text, "What the fact is about."),
    value=(Text, "The fact."),
)
