-- Choose what training patterns are learned from: the mentions as extra synonyms, their concepts' names,
-- and those of $others more concepts to supply negatives. Reads trained_names, names, concepts. Writes training_set.
CREATE OR REPLACE TEMP TABLE training_set AS
WITH taught AS (SELECT key, label AS concept_id FROM trained_names WHERE label <> '' AND NOT contains(label, chr(31))),
members AS (
    SELECT concept_id FROM taught
    UNION
    (SELECT concept_id FROM concepts ORDER BY md5(concept_id) LIMIT $others)
)
SELECT key, concept_id, []::VARCHAR[] AS semantic_types
FROM (FROM taught UNION SELECT key, concept_id FROM names SEMI JOIN members USING (concept_id) WHERE is_exact);
