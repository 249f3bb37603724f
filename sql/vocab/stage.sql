-- Keep the offered rows that pass the filters and only count the rest, in one pass.
-- Reads offered, which has any of the columns of staged. Writes staged.
INSERT INTO staged BY NAME
WITH judged AS (
    SELECT
        * EXCLUDE (dropped),
        $strict_sab AND NOT list_contains(listed($sabs), upper(source)) AS is_foreign,
        CASE
            WHEN len(listed($languages)) > 0 AND NOT list_contains(listed($languages), language)
                THEN 'in another language'
            WHEN is_suppressed AND NOT $include_suppressed THEN 'suppressed or obsolete'
            WHEN dropped IS NOT NULL THEN dropped
            WHEN concept_id IS NULL THEN 'without an id'
            WHEN is_foreign AND lay_term IS NULL THEN 'from another source'
        END AS reason
    FROM (FROM offered UNION ALL BY NAME (FROM staged LIMIT 0))
),
tallied AS (
    SELECT
        reason AS dropped,
        language,
        source,
        CASE WHEN reason IS NULL THEN {
            concept_id: concept_id,
            name: if(is_foreign, NULL, name),
            code: if(is_foreign, NULL, code),
            term_type: term_type,
            is_preferred: coalesce(is_preferred, false),
            rank: coalesce(rank, 0),
            relation: coalesce(relation, 'same'),
            is_abbreviation: coalesce(is_abbreviation, false),
            lay_term: lay_term
        } END AS kept,
        count(*) AS rows
    FROM judged
    GROUP BY ALL
)
SELECT current_input() AS input, dropped, language, source, kept.*, rows FROM tallied;
