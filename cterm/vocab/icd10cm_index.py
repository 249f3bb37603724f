"""Read ICD-10-CM's Alphabetic Index, its tables of neoplasms and drugs, and its index of external causes."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import polars as pl

from cterm.errors import CtermError
from cterm.vocab.icd10cm_xml import parse, text
from cterm.vocab.inputs import Input

log = logging.getLogger("cterm")

# The four files share one schema. Words in the title or the column heads tell three from the main index.
_PARTS = {"malignant": "neoplasms", "poisoning": "drugs", "external cause": "causes"}
_CODE = re.compile(r"[A-Z]\w\w(\.\w*)?-?")
_ROW: dict[str, Any] = {
    **{"part": pl.String, "place": pl.Int64, "level": pl.Int32},
    **dict.fromkeys(["title", "modifiers", "code", "manifestation", "see", "see_also"], pl.String),
    "cells": pl.List(pl.String),
}


class IndexTerm(NamedTuple):
    """A main term or a subterm, as the table `index_terms` describes it."""

    level: int
    title: str
    modifiers: str | None
    code: str | None
    manifestation: str | None
    see: str | None
    see_also: str | None
    cells: list[str]


def read_index(files: Sequence[Input]) -> dict[str, list[IndexTerm]]:
    """The terms of each part that these files hold."""
    parts: dict[str, list[IndexTerm]] = {}
    origins: dict[str, Input] = {}
    for file in files:
        log.info("Reading %s", file)
        root = parse(file.whole(), file, "index")
        part = _part(root)
        terms = [term for main in root.findall("letter/mainTerm") for term in _terms(main, 0)]
        origins.setdefault(part, file)
        if parts.setdefault(part, terms) != terms:
            raise CtermError(
                f"{origins[part]} and {file} are both ICD-10-CM's index of {part}, and they differ. "
                "Pass the files of one release."
            )
    return parts


def index_rows(parts: Mapping[str, Sequence[IndexTerm]]) -> pl.DataFrame:
    """The rows of `index_terms`."""
    rows = [(part, place, *term) for part in sorted(parts) for place, term in enumerate(parts[part], 1)]
    return pl.DataFrame(rows, _ROW, orient="row")


def _part(root: Element) -> str:
    heads = [text(head, ".") for head in root.findall("indexHeading/head")]
    heading = " ".join([text(root, "title"), *heads]).lower()
    return next((part for words, part in _PARTS.items() if words in heading), "diseases")


def _terms(term: Element, level: int) -> Iterator[IndexTerm]:
    category = text(term, "seecat") or text(term, "subcat")
    manifestation = text(term, "manif")  # the element also holds words that are printed in square brackets
    yield IndexTerm(
        level=level,
        title=_title(term),
        modifiers=" ".join(text(each, ".") for each in term.findall("title/nemod")) or None,
        code=text(term, "code") or (category.rstrip(".-") + "-" if category else None),
        manifestation=manifestation if _CODE.fullmatch(manifestation) else None,
        see=text(term, "see") or None,
        see_also=text(term, "seeAlso") or None,
        cells=_cells(term),
    )
    for subterm in term.findall("term"):
        yield from _terms(subterm, level + 1)


def _title(term: Element) -> str:
    """The words before and after the modifiers."""
    pieces = [text(term, "title"), *(each.tail or "" for each in term.findall("title/nemod"))]
    return " ".join(" ".join(pieces).split()).replace(" ,", ",")


def _cells(term: Element) -> list[str]:
    cells = {cell.get("col"): text(cell, ".") for cell in term.findall("cell")}
    codes = [cells.get(str(column), "") for column in range(2, 8)] if cells else []
    return [code if code.strip("-") else "" for code in codes]
