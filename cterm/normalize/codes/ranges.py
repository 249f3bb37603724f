"""A code of ICD-10-CM, or a range of them, as the root of `--within` or `--rollup`."""

import re
from typing import NamedTuple

from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.normalize.codes.cells import ICD10_SHAPE
from cterm.normalize.codes.classification import bare_code

_CODE = ICD10_SHAPE.pattern.removeprefix("(?ai)")
_ROOT = re.compile(rf"(?ai)(ICD-?10-?CM(?:: ?| ))?({_CODE})(?: ?[-–—] ?({_CODE}))?")
# The categories that the tabular list has out of their alphabetical order, each with the one before it.
_FOLLOWS = {
    "C4A": "C43",
    "C7A": "C75",
    "C7B": "C75",
    "D3A": "D36",
    "I1A": "I16",
    "I5A": "I51",
    "J4A": "J44",
    "M1A": "M10",
    "Z3A": "Z36",
}


class CodeRange(NamedTuple):
    """The codes from `first` to `last`, which are bare, and all under them."""

    first: str
    last: str

    def holds(self, code: str) -> bool:
        """Whether a code lies in it. A block or chapter does if both its ends do."""
        return all(map(self._holds, bare_code(code).split("-")))

    def _holds(self, code: str) -> bool:
        if code[:3] in _FOLLOWS and code[:3] not in (self.first[:3], self.last[:3]):
            return self.first < _FOLLOWS[code[:3]] + "~" < self.last
        return self.first <= code and code[: len(self.last)] <= self.last


def code_range(db: Database, root: str) -> CodeRange | None:
    """The range that a root names. None if it is no code of this database's ICD-10-CM, or is another id."""
    if not (found := _ROOT.fullmatch(root)):
        return None
    prefix, first, last = found.groups()
    codes = CodeRange(bare_code(first), bare_code(last or first))
    if codes.first[: len(codes.last)] > codes.last:
        raise CtermError(f'The range "{root}" runs backwards. Write {last}-{first}.')
    owners = {concept_id for concept_id, code in coded_concepts(db, codes) if codes.holds(code)}
    if last and not owners:
        raise CtermError(f'The database has no ICD-10-CM code in the range "{root}".')
    is_other_id = (
        not prefix
        and root not in owners
        and db.value("SELECT 1 FROM concepts WHERE concept_id = $root", root=root)
    )
    return codes if owners and not is_other_id else None


def coded_concepts(db: Database, codes: CodeRange) -> list[tuple[str, str]]:
    """The concepts and codes of ICD-10-CM under the letters that a range has."""
    return db.query(
        "SELECT concept_id, code FROM codes WHERE source = 'ICD10CM' AND code[1] BETWEEN $first AND $last",
        first=codes.first[0],
        last=codes.last[0],
    ).rows()
