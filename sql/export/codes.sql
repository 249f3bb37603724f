-- List the codes that each answer's concepts have in $sources.
-- Reads answers, codes. Writes nothing.
SELECT concept_ids, source, list(DISTINCT code ORDER BY code) AS codes
FROM (SELECT concept_ids, unnest(concept_ids) AS concept_id FROM answers)
JOIN codes USING (concept_id)
WHERE list_contains($sources, source)
GROUP BY ALL;
