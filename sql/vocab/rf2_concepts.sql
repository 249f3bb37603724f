-- Hold the concepts of a SNOMED CT snapshot.
-- Reads raw (sct2_Concept). Writes rf2_concepts.
INSERT INTO rf2_concepts SELECT id, effectiveTime, active = '1' FROM raw;
