-- Propose the names that the term gives when one word that the vocabulary lacks is mended.
-- Reads reading_stems, word_links, bags. Writes proposals.
INSERT INTO proposals BY NAME
SELECT reading_id, key, bag, 'slip' AS stage, format('"{}" is one slip of the keys from "{}"', stem, other) AS evidence
FROM bags
JOIN (
    SELECT reading_id, stem, other, bag(list_transform(stems, lambda word: if(word = stem, other, word))) AS bag
    FROM word_links JOIN reading_stems USING (reading_id)
    WHERE kind IN ('slip', 'typo')
) USING (bag);
