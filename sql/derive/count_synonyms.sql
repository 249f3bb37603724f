-- Count the keys of each concept.
-- Reads names. Writes concepts.
UPDATE concepts SET synonyms = keys
FROM (SELECT concept_id, count(DISTINCT key) AS keys FROM names GROUP BY concept_id) AS counted
WHERE concepts.concept_id = counted.concept_id;
