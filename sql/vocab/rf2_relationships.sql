-- Hold the relationships of a SNOMED CT snapshot.
-- Reads raw (sct2_Relationship). Writes rf2_relationships.
INSERT INTO rf2_relationships SELECT id, effectiveTime, active = '1', sourceId, typeId, destinationId FROM raw;
