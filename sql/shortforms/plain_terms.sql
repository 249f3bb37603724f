-- Find the names among a note's word sequences, each with its plain wording if it has just one.
-- Reads note_terms, names, concepts, lay_terms, senses. Writes nothing.
WITH keyed AS MATERIALIZED (
    SELECT term, is_plain, fold(term) AS key FROM note_terms
),
named AS (
    -- A name that is plain already, or whose concepts are worded differently, gets none.
    SELECT
        term,
        arg_min(concepts.name, concept_id) AS name,
        min(concept_id) AS concept_id,
        CASE
            WHEN count(DISTINCT coalesce(fold(lay_term), concept_id)) = 1
                AND NOT bool_or(coalesce(term_type, '') ILIKE 'lay%')
                AND (bool_or(lay_terms.source = 'CHV') OR NOT bool_or(is_plain))
                THEN min(lay_term)
        END AS lay_term
    FROM keyed
    JOIN names USING (key)
    JOIN concepts USING (concept_id)
    LEFT JOIN lay_terms USING (concept_id)
    WHERE is_exact AND NOT is_abbreviation
    GROUP BY term
),
listed AS (
    -- An inventory words one sense, so a short word counts only if the vocabulary knows it as a term too.
    SELECT term, min(long_form) AS name, min(concept_id) AS concept_id, min(lay_term) AS lay_term, min(origin) AS origin
    FROM keyed JOIN senses ON keyed.key = label
    WHERE lay_term IS NOT NULL AND origin <> 'vocabulary' AND (concept_id IS NOT NULL OR label LIKE '% %' OR length(label) > 10)
    GROUP BY term
),
merged AS (
    SELECT
        term,
        coalesce(named.name, listed.name) AS name,
        coalesce(named.concept_id, listed.concept_id) AS concept_id,
        coalesce(listed.lay_term, named.lay_term) AS lay_term,
        coalesce(listed.origin, 'vocabulary') AS origin
    FROM named FULL JOIN listed USING (term)
)
SELECT term, name, concept_id, if(rtrim(fold(lay_term), 's') = rtrim(fold(term), 's'), NULL, lay_term) AS lay_term, origin
FROM merged;
