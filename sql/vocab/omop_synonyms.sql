-- Hold the synonyms of an Athena download.
-- Reads raw (CONCEPT_SYNONYM). Writes omop_synonyms.
INSERT INTO omop_synonyms SELECT concept_id, concept_synonym_name, language_concept_id FROM raw;
