-- Choose what patterns are learned from: every exact name of the vocabulary.
-- Reads names, concepts. Writes training_set.
CREATE OR REPLACE TEMP TABLE training_set AS
SELECT key, concept_id, semantic_types
FROM (SELECT DISTINCT key, concept_id FROM names WHERE is_exact AND term_type IS DISTINCT FROM 'EXT')
JOIN concepts USING (concept_id);
