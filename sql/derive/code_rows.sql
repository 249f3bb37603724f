-- Pack the codes, in part $part of $parts. A code's title is the preferred name, else one that the source itself prefers.
-- Its names are kept only where they tell it from another of the concept's. Reads codes, names. Writes code_rows.
INSERT INTO code_rows BY NAME
WITH coded AS MATERIALIZED (
    SELECT *, count(*) OVER (PARTITION BY concept_id, source) > 1 AS has_rival FROM codes WHERE hash(concept_id) % $parts = $part
),
named AS (
    SELECT
        concept_id, source, code, bool_or(is_preferred) AS is_preferred,
        array_to_string(list_sort(list(name) FILTER (has_rival)), chr(31)) AS spellings,
        min(concat(
            (NOT is_preferred)::INTEGER, coalesce(term_type NOT IN ('PT', 'HT', 'MH', 'NM', 'LC', 'EXT', 'IN'), true)::INTEGER,
            coalesce(term_type LIKE '%SY', true)::INTEGER, name
        ))[4:] AS title
    FROM names JOIN coded USING (concept_id, source, code) GROUP BY concept_id, source, code
)
SELECT concept_id, concat_ws(
    chr(30), source, code, coalesce(is_preferred::INTEGER, -1), coalesce(title, ''), coalesce(spellings, '')
) AS facts
FROM coded LEFT JOIN named USING (concept_id, source, code)
ORDER BY concept_id, source, code;
