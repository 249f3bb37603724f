-- Index the keys of one $origin by their stems and by their letters.
-- Reads lexicon. Writes bags, letter_sums.
CREATE OR REPLACE TEMP TABLE key_bags AS
SELECT *, bag(stems(key)) AS bag FROM (SELECT DISTINCT key FROM lexicon WHERE is_indexed);

INSERT INTO bags BY NAME
SELECT bag, key, word_checksum(string_split(bag, ' ')) AS checksum, $origin AS origin
FROM key_bags
WHERE bag <> ''
ORDER BY bag, key;

INSERT INTO letter_sums BY NAME
SELECT character_checksum(key) AS letters, md5_number_lower(key) >> 1 AS digest, $origin AS origin
FROM key_bags
ORDER BY letters, digest;

DROP TABLE key_bags;
