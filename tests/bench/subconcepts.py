"""Compare one subconcept signature for each name with one pooled for each concept, as in the paper.

    subconcepts.py DATABASE CORPUS

Both are computed by brute force, for the mentions that the exact and edit stages leave unanswered.
"""

import sys
from pathlib import Path

import duckdb

import cterm
from cterm.corpus import read_corpus

PARTS = """
CREATE TEMP TABLE sets AS SELECT key, list_sort(list(DISTINCT concept_id)) AS ids FROM names GROUP BY key;
CREATE TEMP TABLE name_sets AS
SELECT concept_id, whole, ids
FROM (
    SELECT *, unnest(ngrams(words)) AS key
    FROM (SELECT concept_id, key AS whole, plain_words(key) AS words FROM names)
)
JOIN sets USING (key) WHERE NOT list_contains(ids, concept_id);
CREATE TEMP TABLE term_sets AS
SELECT id, gold_ids, list(DISTINCT ids) AS ours
FROM (
    SELECT *, unnest(ngrams(words)) AS key
    FROM (SELECT *, plain_words(loosen(fold(term))) AS words FROM missed)
)
JOIN sets USING (key) GROUP BY ALL HAVING count(DISTINCT ids) >= 2;
"""
MATCHES = """
WITH signed AS (
    SELECT concept_id, list(DISTINCT ids) AS theirs FROM name_sets
    GROUP BY concept_id, if($pooled, '', whole) HAVING count(DISTINCT ids) >= 2
),
met AS (
    SELECT id, count(DISTINCT concept_id) AS concepts,
        bool_or(list_contains(gold_ids, concept_id)) AS has_gold
    FROM term_sets JOIN signed ON list_has_any(ours[1], flatten(theirs))
    WHERE list_bool_and([list_has_any(ids, flatten(theirs)) FOR ids IN ours])
        AND list_bool_and([list_has_any(ids, flatten(ours)) FOR ids IN theirs])
    GROUP BY id
)
SELECT count(*), count(*) FILTER (has_gold), count(*) FILTER (has_gold AND concepts = 1) FROM met
"""


def main(database, corpus):
    mentions = read_corpus(Path(corpus)).mentions.with_row_index("id")
    answers = cterm.Normalizer(database, stages="exact,edit").normalize_batch(mentions["term"])
    missed = mentions.filter(answers["stage"].is_null()).select("id", "term", "gold_ids")
    with duckdb.connect(database, read_only=True) as db:
        db.register("missed", missed)
        db.execute(PARTS)
        signed = db.sql("SELECT count(*) FROM term_sets").fetchall()[0][0]
        print(f"{missed.height} mentions unanswered, {signed} with two subconcepts")
        for name, pooled in [("for each name", False), ("pooled", True)]:
            matched, right, alone = db.execute(MATCHES, {"pooled": pooled}).fetchall()[0]
            print(f"{name}: {matched} matched, {right} with the right concept, {alone} with it alone")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
