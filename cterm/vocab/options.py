"""What a load can be asked to keep, and how to read a table."""

from dataclasses import dataclass

from cterm.errors import CtermError


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which rows and concepts to keep. The names are in upper case, and none means any."""

    languages: tuple[str, ...] = ("ENG",)
    sabs: tuple[str, ...] = ()
    strict_sab: bool = False
    types: tuple[str, ...] = ()
    include_suppressed: bool = False

    def __post_init__(self) -> None:
        if self.strict_sab and not self.sabs:
            raise CtermError("--strict-sab needs the sources to keep. Name them with --sab.")


@dataclass(frozen=True, kw_only=True)
class TableLayout:
    """Where a table has its ids, names, synonyms, types and parents.

    What is not given is told from the headers.
    """

    id_column: str | None = None
    name_column: str | None = None
    synonym_columns: tuple[str, ...] = ()
    type_column: str | None = None
    parent_column: str | None = None
    separator: str = "|"
    source_name: str | None = None
    sheet: str | None = None
    encoding: str | None = None
