-- Follow each retired id through its merges to a loaded concept. One that was split leads to none.
-- Reads staged_retired, concepts. Writes retired_ids.
INSERT INTO retired_ids BY NAME
WITH RECURSIVE
steps AS MATERIALIZED (
    SELECT DISTINCT retired_id, concept_id FROM staged_retired
    WHERE retired_id NOT IN (SELECT concept_id FROM concepts)
),
reached AS (  -- UNION ends a cycle
    SELECT retired_id, concept_id FROM steps
    UNION
    SELECT reached.retired_id, steps.concept_id FROM reached JOIN steps ON steps.retired_id = reached.concept_id
),
ends AS (
    SELECT retired_id, min(concept_id) AS concept_id FROM reached
    WHERE concept_id IS NOT NULL AND concept_id NOT IN (SELECT retired_id FROM steps)
    GROUP BY retired_id
    HAVING count(*) = 1
)
SELECT retired_id, concept_id
FROM (SELECT DISTINCT retired_id FROM steps WHERE retired_id IS NOT NULL)
LEFT JOIN (FROM ends SEMI JOIN concepts USING (concept_id)) USING (retired_id)
ORDER BY retired_id;
