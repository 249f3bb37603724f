-- Take over the patterns, swaps, contrasts and words that the starter teaches, from the files in $folder.
-- Reads those files. Writes edit_patterns, contrasts, word_swaps, words.
INSERT INTO edit_patterns BY NAME
SELECT *, 'starter' AS origin, score > $threshold AS is_used FROM read_parquet($folder || '/edit_patterns.parquet');

INSERT INTO contrasts BY NAME SELECT *, 'starter' AS origin FROM read_parquet($folder || '/contrasts.parquet');

INSERT INTO word_swaps BY NAME SELECT *, 'starter' AS origin FROM read_parquet($folder || '/word_swaps.parquet');

-- A word that the starter knows is no misspelling, even if this vocabulary lacks it.
INSERT INTO words BY NAME
SELECT *, 'starter' AS origin, 0 AS concepts, 0 AS harmless_drops, 0 AS harmful_drops
FROM read_parquet($folder || '/words.parquet');
