"""What every table definition shares."""

from typing import Any, Literal

from sqlalchemy import ARRAY, Column, MetaData, Table, Text
from sqlalchemy.types import TypeEngine

metadata = MetaData()

TEXTS: ARRAY[str] = ARRAY(Text)

Kind = TypeEngine[Any] | type[TypeEngine[Any]]


def table(
    name: str,
    comment: str,
    /,
    *,
    given: Literal["build", "user"] | None = None,
    private: bool = False,
    **columns: tuple[Kind, str],
) -> Table:
    """Define a table from `column=(type, comment)` pairs.

    A table is given or derived. One `given` by the user survives a rebuild, and a change to any given
    table needs a revision in `migrations/`. A derived one is made afresh by its step in `derive/steps.py`.
    A `private` table may hold patient text: a file with rows in it is readable by its owner only. No
    table has a primary key, since DuckDB would build an index for it in memory.
    """
    defined = [Column(column, kind, comment=note) for column, (kind, note) in columns.items()]
    return Table(name, metadata, *defined, comment=comment, info={"given": given, "private": private})


def given_tables(by: str | None = None) -> list[Table]:
    """The tables that a build or a user gives, or those of one of the two."""
    return [
        each for each in metadata.sorted_tables if each.info["given"] in ([by] if by else ["build", "user"])
    ]


table(
    "meta",
    "Facts about this build: the cterm version, the release, the options.",
    given="build",
    key=(Text, "What the fact is about."),
    value=(Text, "The fact."),
)

table(
    "steps",
    "The steps that made the derived tables, with what each was run on.",
    given="build",
    step=(Text, "Its name."),
    version=(Text, "Its version, and a hash of the data files that it reads."),
    fingerprint=(Text, "A hash of that and of its inputs. The step is stale when this would differ."),
)
