-- Store each different signature of a concept under the concepts of its two rarest subconcepts.
-- Reads training_set_keys; reads and drops name_signatures, name_parts, numbered_sets. Writes signatures.
CREATE OR REPLACE TEMP TABLE different AS
SELECT concept_id, min(key_id) AS key_id FROM name_signatures GROUP BY concept_id, places
-- Subconcepts that a crowd of concepts share ("methyl" and "acid") point to none of them.
QUALIFY count(*) OVER (PARTITION BY places) <= $crowd;

INSERT INTO signatures BY NAME
SELECT least(a, b) || chr(31) || greatest(a, b) AS anchor, concept_id, key, subconcepts
FROM (
    SELECT *, unnest(string_split(subconcepts[2], chr(31))) AS b
    FROM (
        SELECT *, unnest(string_split(subconcepts[1], chr(31))) AS a
        FROM name_signatures SEMI JOIN different USING (concept_id, key_id)
    )
)
JOIN training_set_keys USING (key_id)
ORDER BY anchor, concept_id, key;

DROP TABLE different;
DROP TABLE name_signatures;
DROP TABLE name_parts;
DROP TABLE numbered_sets;
