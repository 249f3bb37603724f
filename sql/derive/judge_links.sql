-- Say, for each type that both its keys have, whether a link is positive. Drop cores with too few.
-- Reads links, training_set_keys, training_set_concepts, training_set_types. Writes judged. Gives each core's size.
CREATE OR REPLACE TEMP TABLE synonymous AS
SELECT DISTINCT from_id, to_id, a.semantic_type
FROM links
JOIN training_set_concepts AS a ON a.key_id = from_id
JOIN training_set_concepts AS b
    ON b.key_id = to_id AND b.concept_id = a.concept_id AND b.semantic_type = a.semantic_type;

CREATE OR REPLACE TEMP TABLE judged AS
WITH supported AS (
    SELECT core FROM links JOIN synonymous USING (from_id, to_id)
    WHERE semantic_type = '' GROUP BY core HAVING count(*) >= $support
),
typed AS (
    SELECT links.*, a.semantic_type
    FROM links SEMI JOIN supported USING (core)
    JOIN training_set_types AS a ON a.key_id = from_id
    JOIN training_set_types AS b ON b.key_id = to_id AND b.semantic_type = a.semantic_type
)
SELECT typed.*, synonymous.from_id IS NOT NULL AS is_positive, key
FROM typed
LEFT JOIN synonymous USING (from_id, to_id, semantic_type)
JOIN training_set_keys ON key_id = typed.from_id
ORDER BY core;

DROP TABLE links;
DROP TABLE synonymous;
SELECT core, count(*) AS links FROM judged GROUP BY core ORDER BY core;
