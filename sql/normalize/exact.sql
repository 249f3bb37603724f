-- Propose the folded term, and as a second attempt the same without articles and signs.
-- Reads pending. Writes proposals.
INSERT INTO proposals BY NAME
SELECT reading_id, key, 'exact' AS stage, 1 AS attempt, 'The term is this name' AS evidence FROM pending
UNION ALL
SELECT reading_id, loose, 'exact', 2, 'Without articles and signs, the term is this name'
FROM pending WHERE loose <> key;
