-- Read each label as a concept id, else a retired id, else a source code, else as itself.
-- Reads gold_ids, concepts, retired_ids, codes, names. Returns gold_id, concept_id, is_known.
WITH spellings AS (
    SELECT gold_id, gold_id AS id, 0 AS spelling FROM gold_ids
    UNION ALL  -- MeSH ids are written with and without their prefix
    SELECT gold_id, if(starts_with(gold_id, 'MESH:'), gold_id[6:], 'MESH:' || gold_id), 1 FROM gold_ids
    UNION ALL  -- as cterm's own SSSOM export writes a CUI
    SELECT gold_id, gold_id[strpos(gold_id, ':') + 1:], 1 FROM gold_ids WHERE regexp_matches(gold_id, '(?i)^(umls|umls_cui|medgen):')
),
coded AS (
    SELECT gold_id, concept_id, source, code, spelling FROM spellings JOIN codes ON code = id
    UNION ALL  -- SOURCE:CODE
    SELECT gold_id, concept_id, source, code, 2
    FROM gold_ids JOIN codes ON source = split_part(gold_id, ':', 1) AND code = gold_id[strpos(gold_id, ':') + 1:]
),
-- One code can lie under several concepts. It means the one that has the source's main name for it.
main_names AS (
    SELECT DISTINCT concept_id, source, code, true AS is_main
    FROM names SEMI JOIN coded USING (concept_id, source, code)
    WHERE term_type IN ('MH', 'NM', 'PT')
),
readings AS (
    SELECT gold_id, concept_id, 1 AS kind, spelling, true AS is_main
    FROM spellings JOIN concepts ON concept_id = id
    WHERE origin IS DISTINCT FROM 'training'
    UNION ALL
    SELECT gold_id, concept_id, 2, spelling, true
    FROM spellings JOIN retired_ids ON retired_id = id
    WHERE concept_id IS NOT NULL
    UNION ALL
    SELECT gold_id, concept_id, 3, spelling, is_main FROM coded LEFT JOIN main_names USING (concept_id, source, code)
)
SELECT gold_id, coalesce(concept_id, gold_id) AS concept_id, kind IS NOT NULL AS is_known
FROM gold_ids LEFT JOIN readings USING (gold_id)
QUALIFY row_number() OVER (PARTITION BY gold_id ORDER BY kind, spelling, is_main NULLS LAST, readings.concept_id) = 1
ORDER BY gold_id;
