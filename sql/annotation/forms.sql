-- Give each word of the notes its checksum, and its stem if it has just one that could be mistyped.
-- Reads note_forms, words. Writes nothing.
WITH stemmed AS MATERIALIZED (SELECT word, stems(fold(word)) AS stems FROM note_forms),
unknown AS (
    SELECT DISTINCT word FROM (SELECT word, unnest(stems) AS stem FROM stemmed) ANTI JOIN (FROM words WHERE bags > 0) USING (stem)
)
SELECT
    word, word_checksum(stems) AS checksum, word NOT IN (FROM unknown) AS is_known,
    if(len(stems) = 1 AND length(stems[1]) BETWEEN 3 AND 40 AND stems[1][-1] > '9', stems[1], NULL) AS stem
FROM stemmed;
