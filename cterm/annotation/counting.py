"""Count how often a labelled corpus marks each span that could be a mention."""

import numpy as np
import polars as pl

from cterm.annotation.runs import all_runs, room_of, summed
from cterm.annotation.tokens import tokenize
from cterm.corpus import Corpus
from cterm.db.session import Database
from cterm.normalize.tables import tables_of
from cterm.text.sentences import Layout
from cterm.text.words import checksum, fold, stems


def count_spans(db: Database, corpus: Corpus) -> pl.DataFrame:
    """`span`, `occurrences` and `marked`, for the spans that are names or mentions, outside any longer
    mention.
    """
    documents, tables = corpus.documents.with_row_index("note"), tables_of(db)
    tokens = tokenize([Layout(text) for text in documents["text"]])
    stemmed = {word: stems(fold(word)) for word in set(tokens.words)}
    words = [stemmed[word] for word in tokens.words]
    firsts, lasts = all_runs(room_of(tokens, np.ones(len(words), np.bool_)))
    sums = summed(np.array(list(map(checksum, words)), np.int64), firsts, lasts)
    notes, starts, ends = (np.array(each, np.int64) for each in (tokens.notes, tokens.starts, tokens.ends))
    spans = {"note": notes[firsts], "start": starts[firsts], "end": ends[lasts], "checksum": sums}
    db.put("corpus_spans", pl.DataFrame(spans | {"first": firsts, "last": lasts}))
    db.put("corpus_words", pl.Series("stems", words, pl.List(pl.String)).to_frame().with_row_index("place"))
    names = tables.names(np.unique(sums[tables.filter.holds(sums)]).tolist())
    db.put(
        "named_spans",
        pl.Series("checksum", [each for each in names if each and names[each]], pl.Int64).to_frame(),
    )
    db.put("corpus_marks", corpus.mentions.join(documents, on="document_id").select("note", "start", "end"))
    return db.run("annotation/count_spans")


def marked_spans(db: Database) -> dict[int, tuple[int, int]]:
    """By a span's checksum: how often it occurs in all the stored corpora, and how often it is marked."""
    sql = "SELECT span, sum(occurrences), sum(marked) FROM span_counts GROUP BY span"
    return db.kept(
        sql, lambda: {checksum(span.split(" ")): (seen, marked) for span, seen, marked in db.read(sql)}
    )
