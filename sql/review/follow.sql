-- Replace retired ids in decisions by the concepts that they were merged into, and count those decisions.
-- Reads reviews, retired_ids. Writes reviews.
CREATE OR REPLACE TEMP TABLE followed AS
WITH parts AS (
    SELECT old_ids, coalesce(concept_id, id) AS concept_id, min(place) AS place, bool_or(concept_id IS NOT NULL) AS moved
    FROM (SELECT concept_ids AS old_ids, unnest(concept_ids) AS id, generate_subscripts(concept_ids, 1) AS place FROM reviews)
    LEFT JOIN retired_ids ON retired_id = id
    GROUP BY 1, 2
),
moves AS (SELECT old_ids, list(concept_id ORDER BY place, concept_id) AS new_ids FROM parts GROUP BY old_ids HAVING bool_or(moved))
FROM reviews JOIN moves ON concept_ids = old_ids;

DELETE FROM reviews WHERE concept_ids IN (SELECT old_ids FROM followed);
INSERT INTO reviews BY NAME SELECT * EXCLUDE (old_ids, new_ids) REPLACE (new_ids AS concept_ids) FROM followed ORDER BY key, scope;

SELECT count(*) FROM followed;
