"""Count how often a labelled corpus marks each span that could be a mention."""

import polars as pl
from polars import col

from cterm.annotation.spans import named_checksums, runs
from cterm.annotation.tokens import tokenize
from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.text.sentences import Layout
from cterm.text.words import checksum, fold, stems


def count_spans(db: Database, corpus: Corpus) -> pl.DataFrame:
    """`span`, `occurrences` and `marked`, for the spans that are names or mentions, outside any longer
    mention.
    """
    documents = corpus.documents.with_row_index("note")
    tokens = tokenize([Layout(text) for text in documents["text"]])
    words = {word: stems(fold(word)) for word in tokens["word"].unique()}
    schema = {"word": pl.String(), "stems": pl.List(pl.String), "checksum": pl.Int64()}
    forms = pl.DataFrame([(word, each, checksum(each)) for word, each in words.items()], schema, orient="row")
    tokens = tokens.join(forms, on="word", how="left", maintain_order="left")
    tokens = tokens.with_columns(place=pl.int_range(pl.len()), is_usable=True, written_out="checksum")
    spans = runs(tokens)
    spans = spans.with_columns(*tokens.select("note", "start")[spans["first"]], tokens["end"][spans["last"]])
    db.put("corpus_spans", spans.select("note", "start", "end", "checksum", "first", "last"))
    db.put("corpus_words", tokens.select("place", "stems"))
    db.put("named_spans", named_checksums(db, spans["checksum"]).to_frame())
    db.put(
        "corpus_marks", corpus.mentions.join(documents, on="document_id").select("note", "start", col("end"))
    )
    return db.run("annotation/count_spans")


def marked_spans(db: Database) -> pl.DataFrame:
    """The stored counts of all corpora: `checksum`, `occurrences` and `marked`."""
    rows = db.read("SELECT span, sum(occurrences), sum(marked) FROM span_counts GROUP BY span")
    schema = dict.fromkeys(["checksum", "occurrences", "marked"], pl.Int64)
    return pl.DataFrame(
        [(checksum(span.split(" ")), *counts) for span, *counts in rows], schema, orient="row"
    )
