-- Hold the descriptions that a dialect prefers, marking those of US English.
-- Reads raw (der2_cRefset_Language). Writes rf2_preferences.
INSERT INTO rf2_preferences
SELECT referencedComponentId, refsetId = '900000000000509007' FROM raw
WHERE active = '1' AND acceptabilityId = '900000000000548007';
