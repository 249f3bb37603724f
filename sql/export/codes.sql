-- List the codes that each answer's concepts have in $sources, and each concept's best one: that of the name reached,
-- else that of the preferred name, else one that the source itself names. Reads answers, codes, names. Writes nothing.
WITH parts AS MATERIALIZED (
    SELECT concept_ids, matched_name, unnest(concept_ids) AS concept_id, generate_subscripts(concept_ids, 1) AS place FROM answers
),
coded AS MATERIALIZED (FROM codes SEMI JOIN parts USING (concept_id) WHERE list_contains($sources, source)),
named AS MATERIALIZED (
    SELECT
        concept_id, source, code, list(name) AS spellings, bool_or(is_preferred) AS is_preferred,
        first(name ORDER BY NOT is_preferred, term_type NOT IN ('PT', 'HT', 'MH', 'NM', 'LC', 'EXT', 'IN'), term_type LIKE '%SY', name) AS title
    FROM names SEMI JOIN coded USING (concept_id, source, code) GROUP BY ALL
),
ranked AS (
    SELECT *, row_number() OVER (
        PARTITION BY concept_ids, matched_name, source, place
        ORDER BY code <> matched_name, list_contains(spellings, matched_name) DESC NULLS LAST, is_preferred DESC NULLS LAST, code
    ) = 1 AS is_best
    FROM parts JOIN coded USING (concept_id) LEFT JOIN named USING (concept_id, source, code)
    JOIN (SELECT concept_id, name FROM concepts SEMI JOIN coded USING (concept_id)) USING (concept_id)
)
SELECT
    concept_ids, matched_name, source, list(DISTINCT code ORDER BY code) AS codes,
    string_agg(code, '|' ORDER BY place) FILTER (is_best) AS code,
    string_agg(coalesce(title, name), '|' ORDER BY place) FILTER (is_best) AS code_name
FROM ranked GROUP BY ALL;
