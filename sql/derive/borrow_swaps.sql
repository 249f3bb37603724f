-- Take over the swaps and contrasts that the starter teaches, from the files in $folder.
-- Reads those files. Writes contrasts, word_swaps.
INSERT INTO contrasts BY NAME SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/contrasts.parquet');
INSERT INTO word_swaps BY NAME SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/word_swaps.parquet');
