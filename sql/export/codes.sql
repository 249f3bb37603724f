-- List the codes that each answer's concepts have in the upper-case $sources.
-- Reads answers, codes. Writes nothing.
SELECT concept_ids, upper(source) AS source, list(DISTINCT code ORDER BY code) AS codes
FROM (SELECT concept_ids, unnest(concept_ids) AS concept_id FROM answers)
JOIN codes USING (concept_id)
WHERE list_contains($sources, upper(source))
GROUP BY ALL;
