-- Take the $cap shortest keys of each concept, numbered so that a concept's keys are neighbours.
-- Reads training_set. Writes discoverers, and seen_cores empty.
CREATE OR REPLACE TEMP TABLE discoverers AS
SELECT row_number() OVER (ORDER BY concept_id, key) - 1 AS place, concept_id, key
FROM (
    SELECT concept_id, key FROM training_set
    QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY strlen(key), key) <= $cap
)
ORDER BY place;

CREATE OR REPLACE TEMP TABLE seen_cores (old VARCHAR, new VARCHAR, pairs UINTEGER);
