-- Pack the concepts of one $origin, in part $part of $parts: text that is being gathered cannot spill to disk.
-- Reads concepts, lineages, names, bags. Writes concept_rows.
INSERT INTO concept_rows BY NAME
WITH some_concepts AS MATERIALIZED (FROM concepts WHERE origin = $origin AND hash(concept_id) % $parts = $part),
named AS MATERIALIZED (
    SELECT concept_id, bag, is_preferred FROM bags JOIN (FROM names SEMI JOIN some_concepts USING (concept_id)) USING (key)
),
worded AS (
    SELECT concept_id, array_to_string(list_sort(list(stem)), ' ') AS stems
    FROM (SELECT DISTINCT concept_id, unnest(string_split(bag, ' ')) AS stem FROM named)
    GROUP BY concept_id
)
SELECT concept_id, origin, concat_ws(
    chr(30), array_to_string(semantic_types, chr(31)), array_to_string(semantic_groups, chr(31)), coalesce(synonyms, 1),
    coalesce(children, 0), coalesce(is_rare, false)::INTEGER, coalesce(array_to_string(ancestors, chr(31)), ''),
    coalesce(stems, ''), coalesce(bag, ''), name
) AS facts
FROM some_concepts LEFT JOIN lineages USING (concept_id) LEFT JOIN worded USING (concept_id)
LEFT JOIN (SELECT concept_id, min(bag) AS bag FROM named WHERE is_preferred GROUP BY concept_id) USING (concept_id)
ORDER BY concept_id;
