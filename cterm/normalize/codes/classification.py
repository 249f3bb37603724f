"""ICD-10-CM's codes, looked up a category at a time."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from cterm.db.lookup import Lookup, Row
from cterm.db.session import Database

_BY_CATEGORY = "(SELECT code[:3] AS category, * FROM classification)"
_SPLIT = """
SELECT code, list(DISTINCT concept_id) AS ids FROM properties
WHERE source = 'ICD10CM' AND property = 'title' GROUP BY code HAVING len(ids) > 1
"""


def bare_code(code: str) -> str:
    """A code or id as the filter has it: in capitals, and without dots."""
    return code.upper().replace(".", "")


class Entry(NamedTuple):
    """A row of `classification`."""

    code: str
    title: str
    concept_id: str
    is_billable: bool
    is_extension: bool


class Classification:
    """Empty if the database lacks ICD-10-CM. Threads may share it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._categories = Lookup(db, _BY_CATEGORY, "category", ", ".join(Entry._fields), _entries)

    @cached_property
    def is_empty(self) -> bool:
        """Whether the database lacks ICD-10-CM."""
        return not self._db.read("SELECT 1 FROM classification LIMIT 1")

    def fetch(self, codes: Iterable[str]) -> None:
        """Read the categories of many codes in one look-up, before they are asked for one by one."""
        self._categories({code[:3].upper() for code in codes})

    def category(self, code: str) -> dict[str, Entry]:
        """The entries of a code's category in order, by their bare codes."""
        category = code[:3].upper()
        return self._categories([category])[category]

    def find(self, code: str) -> Entry | None:
        """A code's entry, in any case and with or without its dot."""
        return self.category(code).get(bare_code(code))

    def concept_ids(self, entry: Entry) -> list[str]:
        """The concepts that a code means together."""
        return self.split.get(entry.code) or [entry.concept_id]

    @cached_property
    def split(self) -> dict[str, list[str]]:
        """The codes that OMOP maps to several concepts, as it does "diabetes with neuropathy"."""
        return {code: sorted(ids) for code, ids in self._db.read(_SPLIT)}


def classification_of(db: Database) -> Classification:
    """That of a database, which all its queries share."""
    return db.kept(Classification, lambda: Classification(db.root))


def _entries(_: str, rows: list[Row]) -> dict[str, Entry]:
    return {bare_code(row[1]): Entry(*row[1:]) for row in sorted(rows)}
