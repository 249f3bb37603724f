-- Take over the swaps, contrasts and paraphrases that the starter teaches and the vocabulary does not, from the files in $folder.
-- Reads those files. Writes contrasts, word_swaps, paraphrases.
CREATE TEMP TABLE own AS SELECT unit, old_text, new_text FROM (FROM word_swaps UNION ALL FROM contrasts);

INSERT INTO contrasts BY NAME
SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/contrasts.parquet') ANTI JOIN own USING (unit, old_text, new_text)
ORDER BY unit, old_text, new_text;

INSERT INTO word_swaps BY NAME
SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/word_swaps.parquet') ANTI JOIN own USING (unit, old_text, new_text)
ORDER BY unit, old_text, new_text;

INSERT INTO paraphrases BY NAME
SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/paraphrases.parquet') ANTI JOIN paraphrases USING (stem, words)
ORDER BY stem, words;
