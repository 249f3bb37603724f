-- Hold the descriptions of a SNOMED CT snapshot, marking the fully specified names.
-- Reads raw (sct2_Description). Writes rf2_descriptions.
INSERT INTO rf2_descriptions
SELECT id, effectiveTime, active = '1', conceptId, languageCode, typeId = '900000000000003001', term FROM raw;
