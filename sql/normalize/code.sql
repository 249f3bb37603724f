-- Find the concept that each id stands for: itself, a retired id's replacement, or the owner of that code, with or without its
-- source, case and dot. The sources in $to come first. An id with a named_source is a code of that source or nothing.
-- Reads ids, concepts, retired_ids, codes, names, properties. Writes nothing.
WITH split AS MATERIALIZED (
    SELECT id, named_source, upper(id) AS whole, source_name(parts[1]) AS prefix, upper(coalesce(nullif(parts[2], ''), id)) AS local
    FROM (SELECT *, [regexp_extract(id, '^([A-Za-z][\w-]*)(?:: ?| )(\S+)$', 1), regexp_extract(id, '^[A-Za-z][\w-]*(?:: ?| )(\S+)$', 1)] AS parts FROM ids)
),
coded AS MATERIALIZED (
    SELECT id, named_source, concept_id, source, code
    FROM codes
    JOIN (SELECT id, named_source, prefix, replace(unnest([whole, local]), '.', '') AS bare, generate_subscripts([1, 2], 1) AS way FROM split)
        ON replace(upper(code), '.', '') = bare
    WHERE (way = 1 OR source_name(source) = prefix OR (prefix = 'ICD10' AND source = 'ICD10CM')) AND (NOT contains(id, '.') OR ends_with(upper(id), upper(code)))
        AND source = coalesce(named_source, source)
),
free AS (FROM split WHERE named_source IS NULL),
readings AS (
    SELECT id, named_source, concept_id, 1 AS kind, NULL AS source, concept_id AS code FROM free JOIN concepts ON concept_id = id
    UNION ALL
    SELECT id, named_source, concept_id, 2, NULL, id FROM free JOIN retired_ids ON retired_id = id WHERE concept_id IS NOT NULL
    UNION ALL
    SELECT DISTINCT id, named_source, concept_id, 3, source, code FROM coded
    UNION ALL
    SELECT id, named_source, concept_id, 4, NULL, concept_id FROM free JOIN concepts ON upper(concept_id) = if(prefix = 'UMLS', local, whole)
),
-- Many concepts may point to one code. It means the one that has the source's own title for it, or all that OMOP maps it to.
titled AS (
    SELECT concept_id, source, code, true AS has_title, bool_or(is_mapped) AS is_mapped
    FROM (
        SELECT concept_id, source, code, false AS is_mapped FROM names WHERE term_type IN ('PT', 'HT', 'EXT', 'MH', 'NM', 'LC')
        UNION ALL
        SELECT concept_id, source, code, true FROM properties WHERE property = 'title'
    )
    SEMI JOIN coded USING (concept_id, source, code) GROUP BY ALL
)
SELECT id, named_source, concept_id, source, code, kind = 2 AS is_retired, coalesce(has_title, false) AS has_title
FROM readings LEFT JOIN titled USING (concept_id, source, code) SEMI JOIN concepts USING (concept_id)
QUALIFY rank() OVER (
    PARTITION BY id, named_source
    ORDER BY kind, list_contains($to::VARCHAR[], source) DESC NULLS LAST, titled.has_title DESC NULLS LAST, source, code,
        if(is_mapped, '', concept_id)
) = 1
ORDER BY id, named_source, concept_id;
