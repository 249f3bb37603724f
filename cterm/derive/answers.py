"""Work out beforehand the answers that do not depend on the query."""

import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.normalize.answers import answer
from cterm.normalize.description import word_overlap
from cterm.normalize.propose import as_terms
from cterm.settings import Settings
from cterm.shortforms.ordinary import ordinary_words

_NAMES_AT_ONCE = 500_000
# All that the ranker's features read of a lone exact candidate with no context. A test holds that they are.
_FACTS = ("is_preferred", "overlap", "synonyms", "semantic_type", "mentions")


def derive_answers(db: Database) -> None:
    """Fill `exact_answers`. The ranker answers one key for all that have the same facts."""
    parts = db.value("SELECT count(*) FROM names") // _NAMES_AT_ONCE + 1
    db.query(
        "CREATE TEMP TABLE plain_keys (key VARCHAR, concept_id VARCHAR, spellings VARCHAR, facts UBIGINT)"
    )
    for part in range(parts):
        keys = db.run("derive/plain_keys", part=part, parts=parts).filter(~col("key").is_in(ordinary_words()))
        keys = keys.with_columns(overlap=word_overlap(col("key"), col("name").str.to_lowercase()))
        db.append("plain_keys", keys.select("key", "concept_id", "spellings", facts=pl.struct(_FACTS).hash()))
    samples = db.query("SELECT facts, min(key) AS term FROM plain_keys GROUP BY facts")
    if samples.height:
        samples = samples.with_columns(term_id=pl.int_range(pl.len()))
        found = answer(db, as_terms(samples), Settings()).join(samples, on="term_id")
        db.put("sampled_answers", found.select("facts", "confidence", "evidence"))
        db.run("derive/exact_answers")
