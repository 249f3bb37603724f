"""A plain table: a term, its concept id and, optionally, its context."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from cterm.corpus.model import DOCUMENT, MENTION, Corpus, parse_label
from cterm.errors import CtermError
from cterm.files.tables import find_column, read_table
from cterm.settings import MAX_NOTE_LENGTH


@dataclass(frozen=True)
class Columns:
    """The headers that a user named. The others are looked for under their usual names."""

    term: str | None = None
    concept_id: str | None = None
    context: str | None = None


def read_labelled_table(path: Path, encoding: str | None, named: Columns) -> Corpus:
    """Rows with the same context share a document. A row with none has no document."""
    expected = [name for name in (named.term, named.concept_id, named.context) if name]
    table = read_table(path, columns=expected, encoding=encoding)

    def column(name: str | None, option: str, *usual: str) -> str | None:
        if name:
            return find_column(table, name, path, option)
        headers = {re.sub(r"[\W_]", "", header.lower()): header for header in table.columns}
        return next((headers[each] for each in usual if each in headers), None)

    def texts(header: str | None) -> list[str | None]:
        if header is None:
            return [None] * table.height
        values = table[header]
        if values.dtype == pl.List:
            values = values.cast(pl.List(pl.String)).list.join("|").replace("", "CUI-less")
        elif values.dtype.is_float():  # what pandas makes of numeric ids with gaps
            values = values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        return values.cast(pl.String).to_list()

    term = column(named.term, "--column", "term", "mention") or find_column(table, "term", path, "--column")
    label = column(named.concept_id, "--id-column", "conceptids", "conceptid", "cui", "code")
    context = column(named.context, "--context-column", "context", "sentence")
    documents: dict[str, str] = {}
    mentions = []
    for row, (text, ids, around) in enumerate(zip(*map(texts, (term, label, context)), strict=True), 1):
        gold_ids = parse_label(ids)
        if not (text := (text or "").strip()):
            if gold_ids:
                raise CtermError(f"{path}, row {row} under the header: an id with no term. Fill it in.")
            continue
        mention: dict[str, object] = {"term": text, "gold_ids": gold_ids}
        if around and around.strip():
            if len(around) > MAX_NOTE_LENGTH:
                raise CtermError(
                    f"{path}, row {row} under the header: the context has over {MAX_NOTE_LENGTH:,} "
                    "characters. Shorten it."
                )
            mention["document_id"] = documents.setdefault(around, str(row))
        mentions.append(mention)
    frame = pl.DataFrame([list(documents.values()), list(documents)], DOCUMENT, orient="col")
    return Corpus(path, "table", frame, pl.DataFrame(mentions, MENTION))
