"""Count how often a labelled corpus marks each span that could be a mention."""

import polars as pl
from polars import col

from cterm.annotation.spans import runs
from cterm.annotation.tokens import tokenize
from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.text.sentences import Layout


def count_spans(db: Database, corpus: Corpus) -> pl.DataFrame:
    """`span`, `occurrences` and `marked`, for the spans that are names or mentions, outside any longer
    mention.
    """
    documents = corpus.documents.with_row_index("note")
    tokens = tokenize([Layout(text) for text in documents["text"]])
    db.put("note_forms", tokens.select("word").unique())
    tokens = tokens.join(db.run("annotation/forms"), on="word", how="left", maintain_order="left")
    tokens = tokens.with_columns(place=pl.int_range(pl.len()), is_usable=True, written_out="checksum")
    spans = runs(tokens)
    spans = spans.with_columns(*tokens.select("note", "start")[spans["first"]], tokens["end"][spans["last"]])
    db.put("corpus_spans", spans.select("note", "start", "end", "checksum", "first", "last"))
    db.put("corpus_words", tokens.select("place", "word"))
    db.put(
        "corpus_marks", corpus.mentions.join(documents, on="document_id").select("note", "start", col("end"))
    )
    return db.run("annotation/count_spans")
