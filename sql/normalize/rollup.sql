-- List for each answer those of $roots that one of its concepts is, or lies under.
-- Reads answered, parents. Writes nothing.
WITH RECURSIVE above AS (
    SELECT DISTINCT concept_id, concept_id AS ancestor_id FROM (SELECT unnest(concept_ids) AS concept_id FROM answered)
    UNION
    SELECT above.concept_id, parent_id FROM above JOIN parents ON parents.concept_id = ancestor_id
)
SELECT concept_ids, list_filter($roots, lambda root: list_contains(reached, root)) AS rollup_ids
FROM (
    SELECT concept_ids, list(ancestor_id) AS reached
    FROM (SELECT concept_ids, unnest(concept_ids) AS concept_id FROM answered) JOIN above USING (concept_id)
    WHERE list_contains($roots, ancestor_id)
    GROUP BY concept_ids
);
