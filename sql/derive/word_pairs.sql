-- Count the pairs of words that fill one hole, in one part of the holes. In a hole with over $crowd
-- words only synonyms and look-alikes are paired. Reads word_holes, stem_ids. Writes word_pairs.
INSERT INTO word_pairs
WITH part AS MATERIALIZED (FROM word_holes WHERE hole % $parts = $part),
sized AS MATERIALIZED (
    FROM part JOIN (SELECT hole, count(*) AS size FROM part GROUP BY hole HAVING size > 1) USING (hole)
),
crowded AS MATERIALIZED (
    SELECT sized.*, unnest([left(stem, 5) || '-', '-' || right(stem, 5)]) AS likeness
    FROM sized JOIN stem_ids USING (stem_id)
    WHERE size > $crowd AND length(stem) > 5
),
alike AS MATERIALIZED (FROM crowded QUALIFY count(*) OVER (PARTITION BY hole, likeness) <= $crowd),
pairs AS (
    SELECT x.stem_id AS a, y.stem_id AS b, x.concept, true AS is_positive, x.hole = 0 AS is_name
    FROM sized AS x JOIN sized AS y ON x.hole = y.hole AND x.concept = y.concept AND x.stem_id < y.stem_id
    WHERE x.is_indexed OR y.is_indexed
    UNION ALL
    SELECT x.stem_id, y.stem_id, NULL, false, false
    FROM sized AS x JOIN sized AS y ON x.hole = y.hole AND x.concept <> y.concept AND x.stem_id < y.stem_id
    WHERE (x.size <= $crowd OR x.stem_id = 0) AND (x.is_indexed OR y.is_indexed)
    UNION ALL
    SELECT x.stem_id, y.stem_id, NULL, false, false
    FROM alike AS x JOIN alike AS y
        ON x.hole = y.hole AND x.likeness = y.likeness AND x.concept <> y.concept AND x.stem_id < y.stem_id
    WHERE x.is_indexed OR y.is_indexed
)
SELECT a, b, count_if(is_positive), count_if(NOT is_positive), min(concept), max(concept), bool_or(is_name)
FROM pairs
GROUP BY a, b;
