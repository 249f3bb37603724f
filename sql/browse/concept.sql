-- Describe what an id stands for: a concept, else a retired id's replacement, else the concepts with that code.
-- Reads concepts, retired_ids, codes, names, semantic_types, lay_terms. Writes found.
CREATE TEMP TABLE found AS
FROM (
    SELECT concept_id, 'id' AS found_by, NULL AS code_source, 1 AS place FROM concepts WHERE concept_id = $id
    UNION ALL
    SELECT concept_id, 'retired id', NULL, if(concept_id IS NULL, 5, 2) FROM retired_ids WHERE retired_id = $id
    UNION ALL
    SELECT concept_id, 'id', NULL, 3 FROM concepts WHERE upper(concept_id) = upper($id)
    UNION ALL
    SELECT concept_id, 'code', min(source), 4 FROM codes
    WHERE upper($id) IN (upper(code), upper(source || ':' || code))
    GROUP BY concept_id
)
QUALIFY place = min(place) OVER ();

SELECT
    concept_id, name, found_by, code_source, semantic_types, semantic_groups, lay_term,
    coalesce((
        SELECT list(DISTINCT t.name ORDER BY t.name) FROM semantic_types AS t
        WHERE list_contains(concepts.semantic_types, t.semantic_type) AND t.name <> t.semantic_type
    ), []) AS semantic_type_names,
    coalesce(codes, []) AS codes,
    coalesce(names, []) AS names
FROM found
LEFT JOIN concepts USING (concept_id)
LEFT JOIN lay_terms USING (concept_id)
LEFT JOIN (
    SELECT concept_id, list({source: source, code: code} ORDER BY source, code) AS codes
    FROM codes SEMI JOIN found USING (concept_id)
    GROUP BY concept_id
) USING (concept_id)
LEFT JOIN (
    SELECT concept_id, list(
        {name: name, source: source, term_type: term_type, is_exact: is_exact}
        ORDER BY is_preferred DESC, key, name, source
    ) AS names
    FROM names SEMI JOIN found USING (concept_id)
    GROUP BY concept_id
) USING (concept_id)
ORDER BY concept_id;
