-- Count the stems of one $origin, with what dropping each one does.
-- Reads word_swaps, contrasts; reads and drops bag_concepts. Writes words.
INSERT INTO words BY NAME
WITH used AS (
    SELECT stem, count(DISTINCT hash(concept_id)) AS concepts, count(DISTINCT hash(bag)) AS bags
    FROM (SELECT unnest(string_split(bag, ' ')) AS stem, * FROM bag_concepts WHERE is_indexed)
    GROUP BY stem
),
dropped AS (
    SELECT old_text AS stem, sum(positives) AS positives, sum(negatives) AS negatives
    FROM (FROM word_swaps UNION ALL FROM contrasts)
    WHERE unit = 'word' AND new_text = '' AND origin <> 'training' AND $origin <> 'training'
    GROUP BY stem
    UNION ALL
    -- Labellers overlooked a word of a mention if no name of its concept has it.
    SELECT stem, count_if(NOT is_named), count_if(is_named)
    FROM (
        SELECT stem, bool_or(NOT is_indexed) AS is_named
        FROM (SELECT unnest(string_split(bag, ' ')) AS stem, * FROM bag_concepts WHERE $origin = 'training' AND is_exact)
        GROUP BY stem, concept_id HAVING bool_or(is_indexed)
    )
    GROUP BY stem HAVING count(*) >= 3
)
SELECT
    stem, coalesce(concepts, 0) AS concepts, coalesce(bags, 0) AS bags, $origin AS origin,
    coalesce(positives, 0) AS harmless_drops, coalesce(negatives, 0) AS harmful_drops
FROM used FULL JOIN dropped USING (stem)
ORDER BY stem;

DROP TABLE bag_concepts;
