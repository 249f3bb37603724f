"""CASI: one sample a line, as `short form|sense|as written|start|end|section|text`."""

import re
from pathlib import Path

from cterm.corpus.model import Collector, Corpus, numbered_lines, parse_spans
from cterm.errors import CtermError


def read_casi(path: Path, encoding: str | None) -> Corpus:
    """Each sample is a document of its own, numbered from 1. The term is the first field."""
    found = Collector()
    for number, (place, line) in enumerate(numbered_lines(path, encoding), 1):
        cells = line.split("|", 6)
        if len(cells) < 7 or not cells[0].strip():
            raise CtermError(
                f"{place}: not a CASI line. Write it as short form|sense|as written|start|end|section|text."
            )
        short_form, sense, section = (" ".join(cells[field].split()) for field in (0, 1, 5))
        text = cells[6]
        [(start, last)] = parse_spans(place, cells[3:5])
        span = (start, last + 1)  # CASI's end is inclusive
        # The span may take in punctuation, as in "(RA),".
        inside = re.compile(re.escape(short_form), re.IGNORECASE).search(text, *span)
        if inside and start >= 0 and last < len(text):
            span = inside.span()
        found.add_document(place, str(number), text)
        found.add_mention(
            place, str(number), [span], term=short_form, long_form=sense or None, section=section or None
        )
    return found.corpus(path, "casi")
