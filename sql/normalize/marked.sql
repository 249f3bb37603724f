-- Mark the start and end of each pending key, and of its second attempt.
-- Reads pending. Writes marked.
CREATE OR REPLACE TEMP TABLE marked AS
SELECT 2 * reading_id + attempt AS text_id, reading_id, attempt, chr(2) || key || chr(3) AS text, character_checksum(key) AS letters
FROM (
    SELECT reading_id, 1 AS attempt, key FROM pending
    UNION ALL
    SELECT reading_id, 2, loose FROM pending WHERE loose <> key
);

SELECT text_id, text, letters FROM marked;
