-- Propose the names that have the term's words in another order, or with other function words or plurals.
-- Reads reading_stems, bags. Writes proposals.
INSERT INTO proposals BY NAME
SELECT
    reading_id, key, bag, 'reorder' AS stage,
    'The name has the same words, apart from order, function words, plurals and spelling' AS evidence
FROM bags JOIN (SELECT reading_id, bag(stems) AS bag FROM reading_stems) USING (bag);
