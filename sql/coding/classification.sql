-- List ICD-10-CM's codes, alone or inside UMLS or OMOP, each with its title and the concept that has it.
-- Reads names, properties. Writes classification.
INSERT INTO classification BY NAME
WITH titled AS MATERIALIZED (
    SELECT code, name AS title, concept_id
    FROM (
        SELECT concept_id, code, name, term_type FROM names WHERE source = 'ICD10CM' AND term_type IN ('PT', 'HT', 'EXT')
        UNION ALL
        SELECT concept_id, code, value, 'PT' FROM properties WHERE source = 'ICD10CM' AND property = 'title'
    )
    WHERE regexp_full_match(code, '[A-Z]\w\w(\.\w{1,4})?')
    QUALIFY row_number() OVER (PARTITION BY code ORDER BY term_type, name, concept_id) = 1
)
SELECT
    code, title, concept_id, length(code) = 8 AS is_extension,
    NOT coalesce(starts_with(lead(code) OVER (ORDER BY code), code), false) AS is_billable
FROM titled
ORDER BY code;
