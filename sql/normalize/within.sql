-- List the concepts at or under $roots.
-- Reads parents. Writes nothing.
WITH RECURSIVE below AS (
    SELECT unnest($roots) AS concept_id
    UNION
    SELECT parents.concept_id FROM below JOIN parents ON parent_id = below.concept_id
)
FROM below;
