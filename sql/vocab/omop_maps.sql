-- Hold the valid links that lead to a standard concept or to a replacement.
-- Reads raw (CONCEPT_RELATIONSHIP). Writes omop_maps.
INSERT INTO omop_maps
SELECT concept_id_1, concept_id_2, relationship_id = 'Maps to' FROM raw
WHERE relationship_id IN ('Maps to', 'Concept replaced by') AND invalid_reason IS NULL AND concept_id_1 <> concept_id_2;
