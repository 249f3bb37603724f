-- List the decisions that name a concept which the database lacks.
-- Reads reviews, concepts. Writes nothing.
SELECT term, string_agg(DISTINCT concept_id, '|' ORDER BY concept_id) AS lost_ids
FROM (SELECT term, unnest(concept_ids) AS concept_id FROM reviews)
ANTI JOIN concepts USING (concept_id)
GROUP BY term
ORDER BY term;
