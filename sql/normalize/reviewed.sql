-- Give the terms that a reviewer has decided on, unless a concept decided on is gone.
-- Reads asked, reviews, concepts. Writes nothing.
WITH decided AS MATERIALIZED (
    SELECT term_id, reviews.* FROM asked JOIN reviews ON key = fold(asked.term)
),
described AS (
    SELECT term_id, list({place: place, name: name, types: semantic_types} ORDER BY place) AS parts
    FROM concepts
    JOIN (SELECT term_id, unnest(concept_ids) AS concept_id, generate_subscripts(concept_ids, 1) AS place FROM decided)
        USING (concept_id)
    GROUP BY term_id
)
SELECT
    term_id, concept_ids[1] AS concept_id, concept_ids, parts[1].name AS name,
    coalesce(parts[1].types, []) AS semantic_types, 'reviewed' AS stage, 'reviewer' AS chosen_by,
    1.0::DOUBLE AS confidence, relation, term AS matched_name,
    codes AS decided_codes,
    if(concept_ids = [], 'A reviewer decided that the term has no concept.', 'A reviewer decided on this concept.') AS evidence
FROM decided LEFT JOIN described USING (term_id)
WHERE coalesce(len(parts), 0) = len(concept_ids);
