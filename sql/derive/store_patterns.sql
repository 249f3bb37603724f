-- Score and store a training set's patterns, best supported first, and their examples.
-- Reads new_patterns, new_examples, training_set_keys. Writes edit_patterns, pattern_examples.
INSERT INTO edit_patterns BY NAME
SELECT
    * REPLACE (nullif(semantic_type, '') AS semantic_type),
    $origin AS origin,
    positives / (positives + negatives + 1) AS score,
    score > $threshold AS is_used
FROM new_patterns
ORDER BY positives DESC, unit, pattern, semantic_type;

INSERT INTO pattern_examples BY NAME
SELECT
    pattern, unit, $origin AS origin, is_positive,
    if(is_reversed, b.key, a.key) AS from_key,
    if(is_reversed, a.key, b.key) AS to_key
FROM new_examples JOIN training_set_keys AS a ON a.key_id = from_id JOIN training_set_keys AS b ON b.key_id = to_id
ORDER BY pattern, unit, is_positive DESC, from_key, to_key;
