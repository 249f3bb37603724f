-- Store the keys of one $origin that the word tables are made from, by their sorted stems.
-- Reads lexicon; reads and drops key_checksums. Writes bags.
INSERT INTO bags BY NAME
SELECT *, $origin AS origin FROM key_checksums SEMI JOIN (FROM lexicon WHERE is_indexed) USING (key)
WHERE bag <> ''
ORDER BY bag, key;

DROP TABLE key_checksums;
