-- Index the cores of one $kind by their words. No word lists more than $longest cores.
-- Reads worded_cores. Writes cores, core_words, part_words.
CREATE OR REPLACE TEMP TABLE numbered_cores AS
SELECT (SELECT count(*) FROM cores) + row_number() OVER (ORDER BY target, label) AS core_id, target, label, words
FROM worded_cores WHERE len(words) > 0;

INSERT INTO cores BY NAME SELECT core_id, $kind AS kind, target, label FROM numbered_cores ORDER BY core_id;

INSERT INTO part_words BY NAME
SELECT $kind AS kind, word, round(ln(2 + 20000 / (count(DISTINCT target) + 5)), 2) AS weight
FROM (SELECT target, unnest(words) AS word FROM numbered_cores)
GROUP BY word ORDER BY word;

INSERT INTO core_words BY NAME
FROM (
    SELECT kind, core_id, word, weight, round(sum(weight) OVER (PARTITION BY core_id), 2) AS total
    FROM (SELECT core_id, unnest(words) AS word FROM numbered_cores) JOIN part_words USING (word)
    WHERE kind = $kind
)
QUALIFY row_number() OVER (PARTITION BY word ORDER BY total, core_id) <= $longest
ORDER BY word, core_id;
