-- Index the bags of one $origin by their stems, and the stems by their trigrams. No list is longer than
-- $longest, so a look-up costs the same in any vocabulary. Reads bag_concepts, words. Writes postings, word_trigrams.
CREATE OR REPLACE TEMP TABLE stem_weights AS
SELECT stem, (100 * rarity(sum(concepts) FILTER (origin = 'vocabulary'), $concepts) ** 2)::INTEGER AS weight
FROM words GROUP BY stem;

CREATE OR REPLACE TEMP TABLE bag_ids AS
SELECT row_number() OVER (ORDER BY bag)::INTEGER AS bag_id, bag
FROM (SELECT DISTINCT bag FROM bag_concepts WHERE is_indexed);

INSERT INTO postings BY NAME
WITH weighed AS MATERIALIZED (
    SELECT bag_id, stem, weight
    FROM (SELECT bag_id, unnest(list_distinct(string_split(bag, ' '))) AS stem FROM bag_ids)
    JOIN stem_weights USING (stem)
),
shares AS (
    SELECT bag_id, stem, 1000 * weight // total AS share
    FROM weighed JOIN (SELECT bag_id, sum(weight)::INTEGER AS total FROM weighed GROUP BY bag_id) USING (bag_id)
),
ranked AS (SELECT *, row_number() OVER (PARTITION BY stem ORDER BY share DESC, bag_id) + 0 AS place FROM shares)
SELECT stem, bag, share, place, $origin AS origin
FROM ranked JOIN bag_ids USING (bag_id)
WHERE place <= $longest
ORDER BY stem, place;

INSERT INTO word_trigrams BY NAME
WITH spelled AS MATERIALIZED (
    SELECT stem, concepts FROM words
    WHERE origin = $origin AND bags > 0 AND length(stem) BETWEEN 4 AND 40 AND stem[-1] > '9'
),
grams AS MATERIALIZED (SELECT unnest(list_distinct(trigrams(stem))) AS trigram, * FROM spelled),
rarest AS (
    -- One slip of the keys spoils at most four trigrams.
    SELECT grams.* FROM grams JOIN (SELECT trigram, count(*) AS uses FROM grams GROUP BY trigram) USING (trigram)
    QUALIFY row_number() OVER (PARTITION BY stem ORDER BY uses, trigram) + 0 <= 5
    UNION ALL
    SELECT left(stem, 5), * FROM spelled WHERE length(stem) >= 5
)
SELECT trigram, stem, $origin AS origin FROM rarest
QUALIFY row_number() OVER (PARTITION BY trigram ORDER BY concepts DESC, stem) + 0 <= $longest
ORDER BY trigram, stem;

DROP TABLE stem_weights;
DROP TABLE bag_ids;
DROP TABLE bag_concepts;
