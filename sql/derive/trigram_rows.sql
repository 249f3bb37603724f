-- List the stems of one $origin under their rarest trigrams, their starts and their ends, at most $longest under each.
-- Reads words. Writes trigram_rows.
INSERT INTO trigram_rows BY NAME
WITH spelled AS MATERIALIZED (
    SELECT stem, max(concepts) AS concepts FROM words
    WHERE origin = $origin AND bags > 0 AND length(stem) BETWEEN 4 AND 40 AND stem[-1] > '9' GROUP BY stem
),
grams AS MATERIALIZED (SELECT unnest(list_distinct(trigrams(stem))) AS trigram, * FROM spelled),
rarest AS (
    -- One slip of the keys spoils at most four trigrams.
    SELECT grams.* FROM grams JOIN (SELECT trigram, count(*) AS uses FROM grams GROUP BY trigram) USING (trigram)
    QUALIFY row_number() OVER (PARTITION BY stem ORDER BY uses, trigram) + 0 <= 5
    UNION ALL
    SELECT left(stem, 5) || '~', * FROM spelled WHERE length(stem) >= 5
    UNION ALL
    SELECT left(stem, 4) || '~', * FROM spelled WHERE length(stem) <= 9 AND concepts > 0
    UNION ALL
    SELECT '~' || right(stem, 4), * FROM spelled WHERE length(stem) BETWEEN 7 AND 12 AND concepts > 1
)
SELECT trigram, $origin AS origin, array_to_string(list_sort(list(stem)), ' ') AS stems
FROM (FROM rarest QUALIFY row_number() OVER (PARTITION BY trigram ORDER BY concepts DESC, stem) + 0 <= $longest)
GROUP BY trigram
ORDER BY trigram;
