-- Hold whether a dialect prefers each description, marking those of US English.
-- Reads raw (der2_cRefset_Language). Writes rf2_preferences.
INSERT INTO rf2_preferences
SELECT id, effectiveTime, active = '1' AND acceptabilityId = '900000000000548007', referencedComponentId, refsetId = '900000000000509007'
FROM raw;
