"""Read ICD-10-CM from its tabular list in XML, or from its order file."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

import polars as pl

from cterm.errors import CtermError
from cterm.files.text import decode, split_lines
from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

_ORDER_ROW = r"^\d{5} (?<code>[A-Z]\w{2}[\w ]{4}) (?<flag>[01]) .{60} (?<title>\S.*)$"
_ENTRY: dict[str, Any] = {
    **dict.fromkeys(["code", "parent", "title"], pl.String),
    **{"includes": pl.List(pl.String), "is_billable": pl.Boolean, "is_extension": pl.Boolean},
}


class Entry(NamedTuple):
    """A chapter, a block or a code."""

    code: str  # a range, for a chapter or a block
    parent: str | None
    title: str
    includes: list[str]  # its inclusion terms
    is_billable: bool
    is_extension: bool  # it is its parent with a seventh character


def read_icd10cm(staging: Staging, inputs: list[Input]) -> None:
    """Stage the codes with their tree.

    Where both files are given, the tabular list adds its inclusion terms.
    """
    for file in [each for each in inputs if each.role in ("TABULAR", "ORDER")]:
        log.info("Reading %s", file)
        if file.role == "TABULAR":
            version, listed = read_tabular(file.whole(), file)
            entries = pl.DataFrame(listed, _ENTRY, orient="row")
        else:
            version, entries = "".join(re.findall(r"20\d\d", file.name)[:1]), _read_order(file)
        staging.begin("icd10cm", "ICD10CM")
        staging.db.put("icd_entries", entries)
        staging.stage("icd10cm", version=version)
        staging.releases.append(f"ICD-10-CM {version}".strip())


def read_tabular(data: bytes, origin: object) -> tuple[str, list[Entry]]:
    """The year and the entries of a tabular list."""
    try:
        root = fromstring(data)
    except (ParseError, LookupError, ValueError) as error:
        raise CtermError(f"{origin} is cut off or is not XML ({error}). Download it again.") from error
    if root.tag != "ICD10CM.tabular" or root.find("chapter/section/diag") is None:
        raise CtermError(
            f"{origin} is not ICD-10-CM's tabular list, the one XML vocabulary that cterm reads."
        )
    entries = []
    for chapter in root.findall("chapter"):
        whole = _heading(chapter, None)
        entries += [whole] if whole else []
        for section in chapter.findall("section"):
            block = _heading(section, whole and whole.code)
            entries += [block] if block and block.code != block.parent else []
            above = block or whole
            for diag in section.findall("diag"):
                entries += _codes(diag, above and above.code, [])
    return root.findtext("version", "").strip(), entries


def _heading(element: Element, parent: str | None) -> Entry | None:
    """A chapter or block. One that holds a single category is left to that category."""
    found = re.fullmatch(r"(.*) \((\w{3}-\w{3})\)", _text(element, "desc"))
    return Entry(found[2], parent, found[1], [], False, False) if found else None


def _codes(diag: Element, parent: str | None, extensions: list[Element]) -> Iterator[Entry]:
    code, title, children = _text(diag, "name"), _text(diag, "desc"), diag.findall("diag")
    extensions = diag.findall("sevenChrDef/extension") or extensions
    notes = [
        _text(note, ".") for tag in ("inclusionTerm", "includes") for note in diag.findall(f"{tag}/note")
    ]
    yield Entry(code, parent, title, notes, not children and not extensions, False)
    for child in children:
        yield from _codes(child, code, extensions)
    padded = (code if "." in code else code + ".").ljust(7, "X")
    for extension in [] if children else extensions:
        character = extension.get("char", "")
        # The list says in a note that an injury which ends in death has no later encounter.
        if character == "A" or " with death due to " not in title:
            yield Entry(padded + character, code, f"{title}, {_text(extension, '.')}", [], True, True)


def _text(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())


def _read_order(file: Input) -> pl.DataFrame:
    lines = split_lines(decode(file.whole(), file)).str.strip_chars_end()
    if bad := (~lines.str.contains(_ORDER_ROW) & (lines != "")).arg_true().head(1).to_list():
        raise CtermError(f"{file}, line {bad[0] + 1}: this is no row of an order file. Download it again.")
    rows = lines.filter(lines != "").str.extract_groups(_ORDER_ROW).struct.unnest()
    code = pl.col("code")
    rows = rows.with_columns(code.str.strip_chars().str.replace(r"^(...)(.+)", "$1.$2"))
    # A code's parent is the longest of its beginnings that is a code.
    beginnings = [code.str.head(size) for size in (7, 6, 5, 3)]
    return rows.select(
        "code",
        "title",
        parent=pl.coalesce(
            pl.when(each != code, each.is_in(code.implode())).then(each) for each in beginnings
        ),
        includes=pl.lit([], pl.List(pl.String)),
        is_billable=pl.col("flag") == "1",
        is_extension=code.str.len_chars() == 8,
    )
