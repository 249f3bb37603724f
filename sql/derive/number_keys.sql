-- Number the training set's keys in sorted order, with their concepts and types.
-- Reads training_set. Writes training_set_keys, training_set_concepts.
CREATE OR REPLACE TEMP TABLE training_set_keys AS
SELECT (row_number() OVER (ORDER BY key) - 1)::UINTEGER AS key_id, key
FROM (SELECT DISTINCT key FROM training_set)
ORDER BY key_id;

-- The type '' stands for all types together.
CREATE OR REPLACE TEMP TABLE training_set_concepts AS
SELECT key_id, concept_id, unnest(list_append(semantic_types, '')) AS semantic_type
FROM training_set JOIN training_set_keys USING (key);

CREATE OR REPLACE TEMP TABLE training_set_types AS
SELECT DISTINCT key_id, semantic_type FROM training_set_concepts;

SELECT count(*) FROM training_set_keys;
