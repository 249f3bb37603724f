"""What every reader ends in, and the checks that they share."""

import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import polars as pl

from cterm.errors import CtermError
from cterm.files.text import read_text
from cterm.settings import MAX_NOTE_LENGTH

log = logging.getLogger("cterm")

Layout = Literal["pubtator", "bioc", "n2c2", "share", "share_task2", "casi", "table"]

DOCUMENT = pl.Schema({"document_id": pl.String(), "text": pl.String()})
MENTION = pl.Schema(
    {
        "document_id": pl.String(),
        "term": pl.String(),
        "start": pl.Int64(),
        "end": pl.Int64(),  # exclusive
        "gold_ids": pl.List(pl.String),  # empty: no concept; null: not labelled with an id
        "second_id": pl.String(),  # ShARe Task 2: another label that is accepted
        "long_form": pl.String(),  # CASI's label, or the name beside a ShARe Task 2 training label
        "section": pl.String(),
    }
)

_NO_CONCEPT = {"cui-less", "cuiless", "-1", "-"}
_NO_LABEL = {"", "unk"}


@dataclass(frozen=True)
class Corpus:
    """Documents, and their mentions in file order."""

    path: Path
    layout: Layout
    documents: pl.DataFrame
    mentions: pl.DataFrame

    @property
    def is_short_forms(self) -> bool:
        """Whether the labels are senses of short forms."""
        return self.layout in ("casi", "share_task2")

    def with_context(self) -> pl.DataFrame:
        """The mentions, each with its document's text as `context`."""
        texts = self.documents.rename({"text": "context"})
        return self.mentions.join(texts, on="document_id", how="left", maintain_order="left")

    def labelled(self) -> Self:
        """The corpus without the mentions that have no label. There must be some left."""
        kept = self.mentions.filter(pl.col("gold_ids").is_not_null() | pl.col("long_form").is_not_null())
        if kept.is_empty():
            hint = (
                "Name the column of concept ids with --id-column"
                if self.layout == "table"
                else "Pass the labelled copy"
            )
            raise CtermError(f"{self.path} has no labels. {hint}, or map it with: cterm query --corpus")
        if skipped := self.mentions.height - kept.height:
            log.warning(
                "%s: left out %d mentions with no label. For no concept, write CUI-less.", self.path, skipped
            )
        return replace(self, mentions=kept)

    def document_digests(self) -> pl.DataFrame:
        """`document_id` and the MD5 `digest` of each document's text."""
        digests = [
            hashlib.md5(text.encode(), usedforsecurity=False).hexdigest() for text in self.documents["text"]
        ]
        return self.documents.select("document_id", digest=pl.Series(digests, dtype=pl.String))

    def digest(self) -> str:
        """A hash of the mentions, their labels and their texts, whatever the files are called."""
        rows = self.mentions.join(
            self.document_digests(), on="document_id", how="left", maintain_order="left"
        )
        return hashlib.sha256(repr(rows.drop("document_id").rows()).encode()).hexdigest()


class Collector:
    """Gathers what a reader finds. `place` names a file and line for an error."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._mentions: list[dict[str, object]] = []
        self._astray: list[str] = []  # the places of mentions whose offsets look shifted

    def add_document(self, place: str, document_id: str, text: str) -> None:
        """Add a document. It may come twice, with the same text."""
        if len(text) > MAX_NOTE_LENGTH:
            raise CtermError(f"{place}: the document has over {MAX_NOTE_LENGTH:,} characters. Split it.")
        if self.texts.setdefault(document_id, text) != text:
            raise CtermError(f"{place}: two different documents have the id {document_id}. Rename one.")

    def add_mention(
        self, place: str, document_id: str, spans: Sequence[tuple[int, int]], **fields: object
    ) -> None:
        """Add a mention. Its term, unless given, is the text of its spans in order, joined by blanks."""
        text = self.texts[document_id]
        for start, end in spans:
            if not 0 <= start < end <= len(text):
                raise CtermError(
                    f"{place}: the span {start}-{end} is empty or outside its document, which has "
                    f"{len(text)} characters. Correct the offsets, or restore the text: offsets count "
                    "every character, carriage returns included."
                )
        marked = " ".join(text[start:end] for start, end in sorted(spans))
        cuts_a_word = any(
            0 < at < len(text) and text[at - 1 : at + 1].isalpha() for span in spans for at in span
        )
        if cuts_a_word or str(fields.get("term", marked)).lower().split() != marked.lower().split():
            self._astray.append(place)
        self._mentions.append(
            {
                "document_id": document_id,
                "term": marked,
                "start": min(start for start, _ in spans),
                "end": max(end for _, end in spans),
                **fields,
            }
        )

    def corpus(self, path: Path, layout: Layout) -> Corpus:
        """What was gathered."""
        if 10 * len(self._astray) > len(self._mentions):  # every corpus has a few
            log.warning(
                "%s: this span and %d more cut a word or miss their term. If the text or its line ends "
                "were changed after it was labelled, restore them.",
                self._astray[0],
                len(self._astray) - 1,
            )
        documents = pl.DataFrame([list(self.texts), list(self.texts.values())], DOCUMENT, orient="col")
        return Corpus(path, layout, documents, pl.DataFrame(self._mentions, MENTION))


def numbered_lines(path: Path, encoding: str | None) -> Iterator[tuple[str, str]]:
    """The place and text of each line that is not blank."""
    # Not splitlines(): it also breaks at form feeds and other characters that notes hold.
    for number, line in enumerate(re.split(r"\r\n|\n|\r", read_text(path, encoding)), 1):
        if line.strip():
            yield f"{path}, line {number}", line


def parse_spans(place: str, offsets: Sequence[str]) -> list[tuple[int, int]]:
    """Pair up `start, end, start, end, ...`."""
    for offset in offsets:
        if not re.fullmatch(r"-?[0-9]{1,12}", offset.strip()):
            raise CtermError(f'{place}: the offset "{offset[:30]}" is not a whole number. Correct it.')
    if not offsets or len(offsets) % 2:
        raise CtermError(f"{place}: a start or an end is missing. Give both for each part of the mention.")
    numbers = [int(offset) for offset in offsets]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def parse_label(label: str | None, separators: str = "|") -> list[str] | None:
    """The distinct ids of a label: an empty list for no concept, and None for no label."""
    parts = [part.strip() for part in re.split(f"[{separators}]", label or "")]
    given = [part for part in parts if part.lower() not in _NO_LABEL]
    return [part for part in dict.fromkeys(given) if part.lower() not in _NO_CONCEPT] if given else None


def parse_mesh_label(label: str | None) -> list[str] | None:
    """A label of PubTator or BioC, where `+` and `,` also join ids and the `MESH:` prefix is optional."""
    return parse_label((label or "").replace("MESH:", ""), "|+,")
