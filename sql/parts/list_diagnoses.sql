-- List ICD-10-CM's codes, alone or inside UMLS or OMOP, and every wording that leads to one.
-- Reads names, properties, everyday. Writes classification, listed_cores.
CREATE TEMP TABLE wordings AS
FROM (
    SELECT concept_id, code, name, term_type FROM names WHERE source = 'ICD10CM'
    UNION ALL
    SELECT concept_id, code, value, 'PT' FROM properties WHERE source = 'ICD10CM' AND property = 'title'
)
WHERE regexp_full_match(code, '[A-Z]\w\w(\.\w{1,4})?') AND term_type NOT IN ('XR', 'AB');

INSERT INTO classification BY NAME
WITH titled AS MATERIALIZED (
    SELECT code, name AS title, concept_id, term_type FROM wordings WHERE term_type IN ('PT', 'HT', 'EXT')
    QUALIFY row_number() OVER (PARTITION BY code ORDER BY term_type, name, concept_id) = 1
)
SELECT
    code, title, concept_id, length(code) = 8 AS is_extension,
    NOT coalesce(starts_with(lead(code) OVER (ORDER BY code), code), false) AS is_billable
FROM titled
ORDER BY code;

CREATE OR REPLACE TEMP TABLE listed_cores AS
SELECT DISTINCT code AS target, name AS label
FROM (
    SELECT code, name FROM wordings WHERE term_type <> 'SY' AND length(code) < 8
    UNION ALL
    SELECT code, unnest(terms) FROM everyday
)
SEMI JOIN classification USING (code);
