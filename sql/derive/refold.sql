-- Give the names their keys by today's `fold`, and sort them again.
-- Reads names. Writes names.
CREATE TEMP TABLE refolded AS SELECT * REPLACE (fold(name) AS key) FROM names;
DELETE FROM names;
INSERT INTO names FROM refolded WHERE key <> '' ORDER BY key, concept_id, name, source;
