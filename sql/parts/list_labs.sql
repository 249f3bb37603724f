-- Take LOINC's long names apart: "analyte [property] in specimen by method --challenge". UMLS and OMOP have them too.
-- Reads names, properties. Writes lab_tests, listed_cores.
INSERT INTO lab_tests BY NAME
WITH tests AS (
    SELECT concept_id, min(name) AS name FROM names
    WHERE source IN ('LOINC', 'LNC') AND term_type IN ('LC', 'PT') AND regexp_full_match(code, '\d+-\d')
    GROUP BY concept_id
),
parted AS (
    SELECT concept_id, name, if(
        regexp_matches(name, ' \[[^][]+\]( (in|of|for|by) | --|$)'),
        regexp_extract(
            name, '^(.+?) \[([^][]+)\](?: (?:in|of|for) (.+?))?(?: by (.+?))?(?: --(.+))?$',
            ['analyte', 'property', 'specimen', 'method', 'challenge']
        ),
        regexp_extract(
            name, '^(.+?)()(?: (?:-|in|of|for) ((?:\d+ hour )?[A-Z][a-z].*?))?(?: by (.+?))?(?: --(.+))?$',
            ['analyte', 'property', 'specimen', 'method', 'challenge']
        )
    ) AS parts
    FROM tests
),
facts AS (
    SELECT
        concept_id, min(value) FILTER (property = 'example_ucum_units') AS units,
        min(value) FILTER (property = 'relatednames2') AS related,
        nullif(min(try_cast(value AS BIGINT)) FILTER (property = 'common_test_rank'), 0) AS rank
    FROM properties WHERE source = 'LOINC' GROUP BY concept_id
)
SELECT concept_id, name, unnest(parts), coalesce(units, '') AS units, coalesce(related, '') AS related, rank
FROM parted LEFT JOIN facts USING (concept_id)
ORDER BY parts.analyte, concept_id;

CREATE OR REPLACE TEMP TABLE listed_cores AS
-- A stain is named by its method alone.
SELECT DISTINCT analyte AS target, if(analyte = 'Microscopic observation', method, analyte) AS label FROM lab_tests;
