-- Find the word n-grams that are keys, in the keys numbered from $first up to $last.
-- Reads training_set_keys, concept_sets. Writes name_parts.
INSERT INTO name_parts
SELECT DISTINCT key_id, set_id
FROM (
    SELECT key_id, unnest(ngrams(words)) AS key
    FROM (SELECT key_id, plain_words(key) AS words FROM training_set_keys WHERE key_id >= $first AND key_id < $last)
    WHERE len(words) > 1
)
JOIN concept_sets USING (key);
