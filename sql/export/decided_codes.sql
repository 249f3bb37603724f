-- Name the codes that reviewers decided on. A code that the vocabulary has lost is left out.
-- Reads decided_codes, codes, names, concepts. Writes nothing.
WITH asked AS MATERIALIZED (
    SELECT term_id, place, split_part(both_parts, ':', 1) AS source, both_parts[length(source) + 2:] AS code
    FROM (SELECT term_id, unnest(decided_codes) AS both_parts, generate_subscripts(decided_codes, 1) AS place FROM decided_codes)
),
titles AS (
    SELECT source, code, first(name ORDER BY rank, name) AS title
    FROM (
        SELECT source, code, name, (term_type NOT IN ('PT', 'HT', 'MH', 'NM', 'LC', 'EXT', 'IN'))::INTEGER AS rank
        FROM names SEMI JOIN asked USING (source, code)
        UNION ALL
        SELECT source, code, name, 2 FROM codes SEMI JOIN asked USING (source, code) JOIN concepts USING (concept_id)
    )
    GROUP BY ALL
)
SELECT term_id, source, string_agg(code, '|' ORDER BY place) AS code, string_agg(title, '|' ORDER BY place) AS title
FROM asked JOIN titles USING (source, code) GROUP BY ALL;
