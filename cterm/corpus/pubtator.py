"""PubTator: `id|t|title`, `id|a|abstract`, then tab-separated `id start end text type ids`."""

import re
from pathlib import Path

from cterm.corpus.model import Collector, Corpus, numbered_lines, parse_mesh_label, parse_spans
from cterm.errors import CtermError

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")


def read_pubtator(path: Path, encoding: str | None) -> Corpus:
    """A document's text is its title, one blank and its abstract."""
    found = Collector()
    titles: dict[str, str] = {}  # those whose abstract has not come yet
    for place, line in numbered_lines(path, encoding):
        if text_line := TEXT_LINE.fullmatch(line):
            document_id, part, text = text_line.groups()
            if part == "t":
                titles[document_id] = text
            elif document_id in titles:
                found.add_document(place, document_id, f"{titles.pop(document_id)} {text}")
            else:
                raise CtermError(f"{place}: an abstract with no title. Put {document_id}|t|... before it.")
            continue
        document_id, *cells = line.split("\t")
        if len(cells) in (3, 4) and re.fullmatch("[A-Za-z_]+", cells[0]):
            continue  # a relation, such as CID
        if len(cells) < 4:
            raise CtermError(
                f"{place}: not a PubTator line. A mention has an id, start, end, text, type and "
                "concept id, separated by tabs."
            )
        if document_id in titles:
            found.add_document(place, document_id, titles.pop(document_id))
        if document_id not in found.texts:
            raise CtermError(f"{place}: document {document_id} has no title line before this one. Add it.")
        label = parse_mesh_label(cells[4] if len(cells) > 4 else None)
        found.add_mention(place, document_id, parse_spans(place, cells[:2]), term=cells[2], gold_ids=label)
    for document_id, title in titles.items():
        found.add_document(str(path), document_id, title)
    return found.corpus(path, "pubtator")
