-- Replace retired ids in decisions by the concepts that they were merged into, and count those decisions.
-- Reads reviews, retired_ids. Writes reviews.
CREATE OR REPLACE TEMP TABLE followed AS
WITH parts AS (
    SELECT key, coalesce(concept_id, id) AS concept_id, min(place) AS place, bool_or(concept_id IS NOT NULL) AS moved
    FROM (SELECT key, unnest(concept_ids) AS id, generate_subscripts(concept_ids, 1) AS place FROM reviews)
    LEFT JOIN retired_ids ON retired_id = id
    GROUP BY 1, 2
)
SELECT reviews.* REPLACE (moves.concept_ids AS concept_ids)
FROM reviews JOIN (
    SELECT key, list(concept_id ORDER BY place, concept_id) AS concept_ids FROM parts GROUP BY key HAVING bool_or(moved)
) AS moves USING (key);

DELETE FROM reviews WHERE key IN (SELECT key FROM followed);
INSERT INTO reviews BY NAME FROM followed ORDER BY key;

SELECT count(*) FROM followed;
