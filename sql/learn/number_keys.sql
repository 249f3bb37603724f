-- Number the lesson's keys in sorted order, with their concepts and types.
-- Reads lesson. Writes lesson_keys, lesson_concepts.
CREATE OR REPLACE TEMP TABLE lesson_keys AS
SELECT (row_number() OVER (ORDER BY key) - 1)::UINTEGER AS key_id, key
FROM (SELECT DISTINCT key FROM lesson)
ORDER BY key_id;

-- The type '' stands for all types together.
CREATE OR REPLACE TEMP TABLE lesson_concepts AS
SELECT key_id, concept_id, unnest(list_append(semantic_types, '')) AS semantic_type
FROM lesson JOIN lesson_keys USING (key);

CREATE OR REPLACE TEMP TABLE lesson_types AS
SELECT DISTINCT key_id, semantic_type FROM lesson_concepts;

SELECT count(*) FROM lesson_keys;
