-- Say of each labelled short form whether its concept has lay wording. A long form's concept is its sense's.
-- Reads gold_senses, senses, names, lay_terms. Writes nothing.
WITH covered AS (
    SELECT label AS gold FROM senses SEMI JOIN lay_terms USING (concept_id)
    UNION
    SELECT key FROM names SEMI JOIN lay_terms USING (concept_id) WHERE key IN (SELECT gold FROM gold_senses)
)
SELECT coalesce(gold_id IN (SELECT concept_id FROM lay_terms), false) OR gold IN (FROM covered) AS lay_covered
FROM gold_senses
ORDER BY position;
