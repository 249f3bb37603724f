-- Take over the starter's words from the file in $folder: one that it knows is no misspelling.
-- Reads that file. Writes words.
INSERT INTO words BY NAME
SELECT *, 'starter' AS origin, 0 AS concepts, 0 AS harmless_drops, 0 AS harmful_drops
FROM read_parquet($folder || '/known_words.parquet');
