"""BioC XML: documents of passages, with annotations at document-wide offsets."""

from pathlib import Path
from xml.etree import ElementTree

from cterm.corpus.model import Collector, Corpus, parse_mesh_label, parse_spans
from cterm.errors import CtermError
from cterm.files.text import read_text
from cterm.settings import MAX_NOTE_LENGTH

# BioC leaves the name of the infon that holds the concept id to each corpus.
_LABEL_KEYS = ("mesh", "identifier", "concept_id", "cui")


def read_bioc(path: Path, encoding: str | None) -> Corpus:
    """The parts of a composite mention are left out: the whole carries their ids.

    So is what has no location.
    """
    try:
        collection = ElementTree.fromstring(read_text(path, encoding))
    except ElementTree.ParseError as error:
        raise CtermError(f"{path} is not well-formed XML: {error}. Mend it, or fetch it again.") from error
    found = Collector()
    for number, document in enumerate(collection.iter("document"), 1):
        document_id = (document.findtext("id") or "").strip() or str(number)
        place = f"{path}, document {document_id}"
        found.add_document(place, document_id, _text(place, document))
        for annotation in document.iter("annotation"):
            infons = {each.get("key", "").lower(): each.text for each in annotation.findall("infon")}
            if infons.get("compositerole") == "IndividualMention" or annotation.find("location") is None:
                continue
            here = f"{place}, annotation {annotation.get('id', '')}"
            offsets = [
                location.get(name, "")
                for location in annotation.findall("location")
                for name in ("offset", "length")
            ]
            spans = [(start, start + length) for start, length in parse_spans(here, offsets)]
            label = next((infons[key] for key in _LABEL_KEYS if key in infons), None)
            written = {"term": term} if (term := annotation.findtext("text")) else {}
            found.add_mention(here, document_id, spans, gold_ids=parse_mesh_label(label), **written)
    return found.corpus(path, "bioc")


def _text(place: str, document: ElementTree.Element) -> str:
    """The passages and sentences at their offsets, with blanks between them."""
    text = ""
    for passage in document.iter("passage"):
        for part in [passage] if passage.findtext("text") else passage.findall("sentence"):
            offset = (part.findtext("offset") or "").strip()
            if not (offset.isdecimal() and len(offset) < 12 and len(text) <= int(offset) <= MAX_NOTE_LENGTH):
                raise CtermError(
                    f'{place}: a passage has the offset "{offset[:30]}". It must be a number from '
                    f"{len(text)}, where the text before it ends, to {MAX_NOTE_LENGTH:,}."
                )
            text = text.ljust(int(offset)) + (part.findtext("text") or "")
    return text
