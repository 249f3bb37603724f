-- Store checked decisions, in place of earlier ones for the same terms, and count them.
-- Reads decided, reviews. Writes reviews.
CREATE OR REPLACE TEMP TABLE arriving AS
SELECT
    decided.term, key, decided.concept_ids, decided.relation, decided.decision,
    coalesce(
        reviews.concept_ids <> decided.concept_ids OR reviews.relation <> decided.relation, false
    ) AS is_change
FROM decided LEFT JOIN reviews USING (key)
QUALIFY row = min(row) OVER (PARTITION BY key);

DELETE FROM reviews WHERE key IN (SELECT key FROM arriving);
INSERT INTO reviews BY NAME SELECT * EXCLUDE (is_change) FROM arriving ORDER BY key;

SELECT
    count(*) FILTER (decision = 'accept') AS accepted,
    count(*) FILTER (decision = 'another') AS another,
    count(*) FILTER (decision = 'none') AS no_concept,
    count(*) FILTER (is_change) AS changed
FROM arriving;
