"""Store what teaches the senses of short forms: labelled examples, unlabelled notes and a site's own
lists.
"""

import hashlib
from pathlib import Path

import polars as pl

from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.errors import CtermError
from cterm.files.notes import read_notes
from cterm.shortforms.context import WINDOW
from cterm.shortforms.inventory import read_site_inventory
from cterm.shortforms.unlabelled import count_note_words


def add_examples(db: Database, name: str, corpus: Corpus) -> tuple[int, int, str]:
    """Store a corpus of labelled short forms. The result is its documents, its examples and a digest."""
    start, end = pl.col("start"), pl.col("end")
    first = (start - WINDOW).clip(0)
    examples = corpus.with_context().select(
        "long_form",
        corpus=pl.lit(name),
        position=pl.int_range(pl.len()),
        short_form=pl.col("term"),
        gold_id=pl.col("gold_ids").list.first(),
        # No model reads a number's value, and dates and record numbers identify people.
        text_before=pl.col("context").str.slice(first, start - first).str.replace_all(r"\d", "0"),
        text_after=pl.col("context").str.slice(end, WINDOW).str.replace_all(r"\d", "0"),
    )
    db.append("sense_examples", examples.filter(pl.col("short_form").str.contains(r"[^.\s]")))
    return corpus.documents.height, examples.height, corpus.digest()


def add_notes(
    db: Database, name: str, path: Path, *, column: str | None = None, encoding: str | None = None
) -> tuple[int, int, str]:
    """Store the contexts of the long forms in unlabelled notes. The result is as for `add_examples`."""
    texts = [note.text for note in read_notes([path], column, encoding) if note.text.strip()]
    if not texts:
        raise CtermError(
            f"{path} has no text. Pass a folder of .txt notes, or a table with a column of notes."
        )
    counts = count_note_words(texts, db.run("shortforms/ambiguous_labels")["label"].to_list())
    db.append("note_words", counts.with_columns(corpus=pl.lit(name)))
    return len(texts), int(counts.filter(feature="")["occurrences"].sum()), _digest(texts)


def add_inventory(
    db: Database, name: str, path: Path, *, encoding: str | None = None
) -> tuple[int, int, str]:
    """Store a site's own list of short forms. The result is as for `add_examples`."""
    senses = read_site_inventory(path, encoding)
    db.append("site_senses", senses.with_columns(corpus=pl.lit(name)))
    return 0, senses.height, _digest(senses.rows())


def _digest(contents: object) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()
