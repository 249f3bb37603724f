-- Pack the names of the vocabulary, or with $origin training the labelled mentions, under their checksums.
-- Reads names, trained_names, key_checksums. Writes name_rows.
INSERT INTO name_rows BY NAME
SELECT checksum, $origin AS origin, entry
FROM (
    SELECT key, concat_ws(chr(30), key, concept_id, max(relation), bool_or(is_preferred)::INTEGER, 0, name) AS entry
    FROM names WHERE $origin = 'vocabulary' GROUP BY key, concept_id, name
    UNION ALL
    SELECT key, concat_ws(chr(30), key, label, 'same', 0, mentions, '') FROM trained_names WHERE $origin = 'training'
)
JOIN key_checksums USING (key)
ORDER BY checksum, entry;
