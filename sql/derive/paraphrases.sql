-- Count the pairs of synonyms in which one word stands for two, in part $part of $parts of the concepts.
-- Reads bag_concepts. Writes paraphrase_pairs.
INSERT INTO paraphrase_pairs
WITH hashed AS MATERIALIZED (
    SELECT stems, list_sum(list_transform(stems, lambda stem: hash(stem) >> 14))::BIGINT AS whole, concept
    FROM (SELECT string_split(bag, ' ') AS stems, hash(concept_id) AS concept FROM bag_concepts WHERE is_exact AND concept % $parts = $part)
    WHERE len(stems) <= 5
    QUALIFY count(*) OVER (PARTITION BY concept) > 1
),
spread AS MATERIALIZED (
    SELECT * EXCLUDE (stems), (hash(stem) >> 14)::BIGINT AS own FROM (SELECT *, unnest(stems) AS stem FROM hashed)
    WHERE length(stem) > 2 AND stem[-1] > '9'
),
twos AS (
    SELECT concept, whole - a.own - b.own AS hole, a.stem AS first, b.stem AS second
    FROM spread AS a JOIN spread AS b USING (concept, whole) WHERE a.stem < b.stem
)
SELECT DISTINCT stem, first, second, twos.concept, hole = 0 AS is_name
FROM twos JOIN spread ON spread.concept = twos.concept AND whole - own = hole
WHERE stem NOT IN (first, second) AND length(stem) > 5;
