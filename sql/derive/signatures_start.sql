-- List the keys that could be a subconcept, each with the set of its concepts.
-- Reads names. Writes concept_sets, and name_parts empty.
CREATE OR REPLACE TEMP TABLE concept_sets AS
SELECT key, list_sort(list(concept_id)) AS concept_ids, hash(concept_ids) AS set_id
FROM (SELECT DISTINCT key, concept_id FROM names WHERE len(string_split(key, ' ')) <= 6 AND NOT contains(key, ','))
GROUP BY key HAVING is_subconcept(count(*));

CREATE OR REPLACE TEMP TABLE name_parts (key_id UINTEGER, set_id UBIGINT);
