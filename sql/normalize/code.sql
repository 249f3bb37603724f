-- Find the concept that each id stands for: itself, a retired id's replacement, or the owner of that code, with or without its
-- source, case and dot. The sources in $to come first. Reads ids, concepts, retired_ids, codes, names. Writes nothing.
WITH split AS MATERIALIZED (
    SELECT id, upper(id) AS whole, source_name(parts[1]) AS prefix, upper(coalesce(nullif(parts[2], ''), id)) AS local
    FROM (SELECT id, [regexp_extract(id, '^([A-Za-z][\w-]*)(?:: ?| )(\S+)$', 1), regexp_extract(id, '^[A-Za-z][\w-]*(?:: ?| )(\S+)$', 1)] AS parts FROM ids)
),
coded AS MATERIALIZED (
    SELECT id, concept_id, source, code
    FROM codes
    JOIN (SELECT id, prefix, replace(unnest([whole, local]), '.', '') AS bare, generate_subscripts([1, 2], 1) AS way FROM split)
        ON replace(upper(code), '.', '') = bare
    WHERE (way = 1 OR source_name(source) = prefix OR (prefix = 'ICD10' AND source = 'ICD10CM')) AND (NOT contains(id, '.') OR ends_with(upper(id), upper(code)))
),
readings AS (
    SELECT id, concept_id, 1 AS kind, NULL AS source, concept_id AS code FROM split JOIN concepts ON concept_id = id
    UNION ALL
    SELECT id, concept_id, 2, NULL, id FROM split JOIN retired_ids ON retired_id = id WHERE concept_id IS NOT NULL
    UNION ALL
    SELECT id, concept_id, 3, source, code FROM coded
    UNION ALL
    SELECT id, concept_id, 4, NULL, concept_id FROM split JOIN concepts ON upper(concept_id) = if(prefix = 'UMLS', local, whole)
),
-- Many concepts may point to one code. It means the one that has the source's own title for it.
titled AS (
    SELECT concept_id, source, code, bool_or(term_type IN ('PT', 'HT', 'EXT', 'MH', 'NM', 'LC')) AS has_title
    FROM names SEMI JOIN coded USING (concept_id, source, code) GROUP BY ALL
)
SELECT id, concept_id, kind = 2 AS is_retired, source, code, name, semantic_types
FROM readings LEFT JOIN titled USING (concept_id, source, code) JOIN concepts USING (concept_id)
QUALIFY row_number() OVER (
    PARTITION BY id ORDER BY kind, list_contains($to::VARCHAR[], source) DESC NULLS LAST, has_title DESC NULLS LAST, source, concept_id
) = 1;
