-- List the stored decisions, in a form that can be imported again.
-- Reads reviews, concepts. Writes nothing.
WITH named AS (
    SELECT concept_ids, string_agg(name, '|' ORDER BY place) AS name, bool_or(name IS NULL) AS is_gone
    FROM (
        SELECT concept_ids, unnest(concept_ids) AS concept_id, generate_subscripts(concept_ids, 1) AS place
        FROM (SELECT DISTINCT concept_ids FROM reviews)
    )
    LEFT JOIN concepts USING (concept_id)
    GROUP BY concept_ids
)
SELECT
    term,
    if(concept_ids = [], 'none', 'another') AS decision,
    nullif(array_to_string(concept_ids, '|'), '') AS concept_id,
    name,
    relation,
    if(is_gone, 'gone', 'applied') AS status,
    nullif(array_to_string(codes, '|'), '') AS codes,
    reviewer, decided_at, comment, details, target, long_form
FROM reviews LEFT JOIN named USING (concept_ids)
ORDER BY key, scope;
