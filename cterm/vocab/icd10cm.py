"""Read ICD-10-CM from its tabular list in XML, or from its order file."""

import logging
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import polars as pl

from cterm.errors import CtermError
from cterm.files.text import decode, split_lines
from cterm.vocab.icd10cm_xml import parse, text
from cterm.vocab.inputs import Input
from cterm.vocab.staging import Staging

log = logging.getLogger("cterm")

_ORDER_ROW = r"^\d{5} (?<code>[A-Z]\w{2}[\w ]{4}) (?<flag>[01]) .{60} (?<title>\S.*)$"
_ENTRY: dict[str, Any] = {
    **dict.fromkeys(["code", "parent", "title"], pl.String),
    **{"includes": pl.List(pl.String), "is_billable": pl.Boolean, "is_extension": pl.Boolean},
}
_NOTE = dict.fromkeys(["code", "kind", "note"], pl.String)
_NOTE_KINDS = {
    "includes": "includes",
    "inclusionTerm": "includes",
    "excludes1": "excludes1",
    "excludes2": "excludes2",
    "codeFirst": "code_first",
    "useAdditionalCode": "use_additional",
    "codeAlso": "code_also",
}


class Entry(NamedTuple):
    """A chapter, a block or a code."""

    code: str  # a range, for a chapter or a block
    parent: str | None
    title: str
    includes: list[str]  # its inclusion terms
    is_billable: bool
    is_extension: bool  # it is its parent with a seventh character


class Tabular(NamedTuple):
    """What a tabular list holds."""

    version: str  # its year
    entries: list[Entry]
    notes: pl.DataFrame  # the rows of `code_notes`


def read_icd10cm(staging: Staging, inputs: list[Input]) -> None:
    """Stage the codes with their tree and their notes.

    Where both files are given, the tabular list adds its inclusion terms. Of two tabular lists, the first
    that has notes on a code gives them.
    """
    notes = pl.DataFrame(schema=_NOTE)
    for file in [each for each in inputs if each.role in ("TABULAR", "ORDER")]:
        log.info("Reading %s", file)
        if file.role == "TABULAR":
            version, listed, noted = read_tabular(file.whole(), file)
            notes.extend(noted.drop("place").join(notes, on="code", how="anti", maintain_order="left"))
            entries = pl.DataFrame(listed, _ENTRY, orient="row")
        else:
            version, entries = "".join(re.findall(r"20\d\d", file.name)[:1]), _read_order(file)
        staging.begin("icd10cm", "ICD10CM")
        staging.db.put("icd_entries", entries)
        staging.stage("icd10cm", version=version)
        staging.releases.append(f"ICD-10-CM {version}".strip())
    staging.db.put("staged_notes", _numbered(notes))


def read_tabular(data: bytes, origin: object) -> Tabular:
    """Read a tabular list. `origin` names it in an error."""
    root = parse(data, origin, "tabular")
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
    notes = [note for chapter in root.findall("chapter") for note in _notes(chapter)]
    return Tabular(text(root, "version"), entries, _numbered(pl.DataFrame(notes, _NOTE, orient="row")))


def _notes(element: Element) -> Iterator[tuple[str, str, str]]:
    """The notes of a chapter, block or code, and of all that it holds."""
    span = re.search(r"\((\w{3}(?:-\w{3})?)\)$", text(element, "desc"))
    code = text(element, "name") if element.tag == "diag" else span[1] if span else element.get("id")
    for child in element:
        if child.tag in ("section", "diag"):
            yield from _notes(child)
        elif code and child.tag in _NOTE_KINDS:
            notes = (text(note, ".") for note in child.findall("note"))
            yield from ((code, _NOTE_KINDS[child.tag], note) for note in notes if note)


def _numbered(notes: pl.DataFrame) -> pl.DataFrame:
    return notes.select("code", "kind", pl.int_range(1, pl.len() + 1).alias("place"), "note")


def _heading(element: Element, parent: str | None) -> Entry | None:
    """A chapter or block. One that holds a single category is left to that category."""
    found = re.fullmatch(r"(.*) \((\w{3}-\w{3})\)", text(element, "desc"))
    return Entry(found[2], parent, found[1], [], False, False) if found else None


def _codes(diag: Element, parent: str | None, extensions: list[Element]) -> Iterator[Entry]:
    code, title, children = text(diag, "name"), text(diag, "desc"), diag.findall("diag")
    extensions = diag.findall("sevenChrDef/extension") or extensions
    notes = [text(note, ".") for tag in ("inclusionTerm", "includes") for note in diag.findall(f"{tag}/note")]
    yield Entry(code, parent, title, notes, not children and not extensions, False)
    for child in children:
        yield from _codes(child, code, extensions)
    padded = (code if "." in code else code + ".").ljust(7, "X")
    for extension in [] if children else extensions:
        character = extension.get("char", "")
        # The list says in a note that an injury which ends in death has no later encounter.
        if character == "A" or " with death due to " not in title:
            yield Entry(padded + character, code, f"{title}, {text(extension, '.')}", [], True, True)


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
