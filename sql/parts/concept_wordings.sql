-- List for some concepts their plainest synonyms, the preferred name first, and their ICD-10-CM codes.
-- Reads diagnosed, names, codes, classification. Writes nothing.
WITH worded AS (
    SELECT concept_id, list(name ORDER BY NOT is_preferred, length(name), name)[:6] AS names
    FROM (
        SELECT concept_id, min(name) AS name, bool_or(is_preferred) AS is_preferred FROM names SEMI JOIN diagnosed USING (concept_id)
        WHERE is_preferred OR (is_exact AND length(key) > 6 AND NOT contains(key, ',')) GROUP BY concept_id, key
    )
    GROUP BY concept_id
),
linked AS (
    SELECT concept_id, list(code ORDER BY length(code), code)[:4] AS codes
    FROM (SELECT concept_id, code FROM codes SEMI JOIN diagnosed USING (concept_id) WHERE source = 'ICD10CM')
    SEMI JOIN classification USING (code)
    GROUP BY concept_id
)
SELECT concept_id, names, coalesce(codes, []) AS codes FROM worded LEFT JOIN linked USING (concept_id);
