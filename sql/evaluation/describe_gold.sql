-- For each labelled mention: its concepts' names and types, and whether training has its term.
-- Reads labelled, concepts, mentions. Returns one row a mention, in order.
WITH described AS (
    SELECT
        position,
        list(coalesce(name, concept_id) ORDER BY concept_id) AS gold_names,
        list_sort(list_distinct(flatten(list(coalesce(semantic_types, []))))) AS gold_types,
        bool_or(name IS NOT NULL) AS is_reachable
    FROM (SELECT position, unnest(gold_ids) AS concept_id FROM labelled) LEFT JOIN concepts USING (concept_id)
    GROUP BY position
)
SELECT
    coalesce(gold_names, []) AS gold_names,
    coalesce(gold_types, []) AS gold_types,
    coalesce(is_reachable, true) AS is_reachable,
    coalesce(fold(term) IN (SELECT fold(term) FROM mentions), false) AS is_seen
FROM labelled LEFT JOIN described USING (position)
ORDER BY position;
