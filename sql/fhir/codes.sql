-- Describe the codes of $source, all or those in $wanted. A code that several concepts have belongs to the one that the source names.
-- The source "cterm" is the concept ids. Reads codes, concepts, names, properties, classification. Writes nothing.
WITH coded AS MATERIALIZED (
    FROM (
        SELECT concept_id, code FROM codes WHERE source = $source
        UNION ALL
        SELECT concept_id, concept_id FROM concepts WHERE $source = 'cterm' AND origin = 'vocabulary'
    )
    WHERE $wanted IS NULL OR code IN (SELECT unnest($wanted::VARCHAR[]))
),
titles AS (
    SELECT concept_id, code, min((
        term_type NOT IN ('PT', 'HT', 'MH', 'NM', 'LC', 'EXT', 'IN'), NOT is_preferred, term_type LIKE '%SY', name
    )) AS title
    FROM names SEMI JOIN coded USING (concept_id, code) WHERE source = $source GROUP BY ALL
),
states AS (
    SELECT
        code,
        bool_or((property, value) IN (('status', 'retired'), ('status', 'inactive'), ('inactive', 'true'), ('STATUS', 'DEPRECATED'))) AS inactive,
        bool_or(lower(property) = 'notselectable' AND value = 'true') AS abstract,
        bool_or(property = 'system' AND contains(value, ':')) AS is_fhir
    FROM properties SEMI JOIN coded USING (code) WHERE source = $source GROUP BY code
),
-- Where ICD-10-CM is loaded it says which codes there are, and only a billable one can be chosen.
entries AS (SELECT code, title AS entry, is_billable FROM classification WHERE $source = 'ICD10CM')
SELECT
    code, concept_id, coalesce(entry, title[4], name) AS display, coalesce(inactive, false) AS inactive,
    coalesce(abstract, false) OR NOT coalesce(is_billable, NOT EXISTS (FROM entries)) AS abstract,
    coalesce(is_fhir, false) AS is_fhir, $source <> 'cterm' AND entry IS NULL AND title IS NULL AS is_cross_reference
FROM coded JOIN concepts USING (concept_id) LEFT JOIN titles USING (concept_id, code) LEFT JOIN states USING (code) LEFT JOIN entries USING (code)
WHERE NOT (is_cross_reference AND EXISTS (FROM entries))
QUALIFY row_number() OVER (PARTITION BY code ORDER BY title NULLS LAST, concept_id) = 1
ORDER BY code;
