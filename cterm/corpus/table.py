"""A plain table: a term, its concept id and, optionally, its context."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from cterm.corpus.model import DOCUMENT, MENTION, Corpus, parse_label
from cterm.errors import CtermError
from cterm.files.tables import find_column, read_table
from cterm.settings import MAX_NOTE_LENGTH

_ROW = "cterm row number"
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")


@dataclass(frozen=True)
class Columns:
    """The headers that a user named. The others are looked for under their usual names."""

    term: str | None = None
    concept_id: str | None = None
    context: str | None = None


def read_labelled_table(path: Path, encoding: str | None, named: Columns) -> Corpus:
    """Rows with the same context share a document. A row with none has no document."""
    term = named.term or "term"
    wanted = [(term, "--column"), (named.concept_id, "--id-column"), (named.context, "--context-column")]
    expected = {name: option for name, option in wanted if name}
    table = read_table(path, columns=expected, encoding=encoding, row_numbers=_ROW)
    headers = {re.sub(r"[\W_]", "", header.lower()): header for header in table.columns}

    def cells(name: str | None, *usual: str) -> list[str | None]:
        if name:
            return _texts(table[find_column(table, name, path, expected[name])])
        header = next((headers[each] for each in usual if each in headers), None)
        return _texts(table[header]) if header else [None] * table.height

    labels = cells(named.concept_id, "conceptids", "conceptid", "cui")
    contexts = cells(named.context, "context")
    documents: dict[str, str] = {}
    mentions = []
    for row, written, label, context in zip(table[_ROW], cells(term), labels, contexts, strict=True):
        gold_ids = _ids(label)
        text = (written or "").strip()
        if gold_ids and not text:
            raise CtermError(f"{path}, row {row}: an id with no term. Fill in the term, or delete the row.")
        if any(_ROUNDED.fullmatch(each) for each in gold_ids or ()):
            raise CtermError(
                f'{path}, row {row}: the id "{label}" was rounded by a spreadsheet. Enter ids as text.'
            )
        mention: dict[str, object] = {"term": text, "gold_ids": gold_ids if text else None}
        if context and context.strip():
            if len(context) > MAX_NOTE_LENGTH:
                raise CtermError(
                    f"{path}, row {row}: the context has over {MAX_NOTE_LENGTH:,} characters. Shorten it."
                )
            mention["document_id"] = documents.setdefault(context, str(row))
        mentions.append(mention)
    frame = pl.DataFrame([list(documents.values()), list(documents)], DOCUMENT, orient="col")
    return Corpus(path, "table", frame, pl.DataFrame(mentions, MENTION))


def _texts(values: pl.Series) -> list[str | None]:
    if values.dtype == pl.List:
        values = values.cast(pl.List(pl.String)).list.join("|").replace("", "CUI-less")
    elif values.dtype.is_float():  # what pandas makes of numeric ids with gaps
        values = values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return values.cast(pl.String).to_list()


def _ids(label: str | None) -> list[str] | None:
    """Ids joined by `|`, or a JSON list of them."""
    if label and label.startswith("[") and label.endswith("]"):
        return parse_label(re.sub("[\"']", "", label[1:-1]), ",") or []
    return parse_label(label)
