-- Index the keys of one $origin by their stems and by their letters.
-- Reads lexicon. Writes bags, letter_sums, bag_concepts.
CREATE OR REPLACE TEMP TABLE key_bags AS
SELECT *, bag(stems(key)) AS bag FROM (SELECT key, bool_or(is_indexed) AS is_new FROM lexicon GROUP BY key);

INSERT INTO bags BY NAME
SELECT bag, key, $origin AS origin
FROM key_bags
WHERE is_new AND bag <> ''
ORDER BY bag, key;

INSERT INTO letter_sums BY NAME
SELECT character_checksum(key) AS letters, md5_number_lower(key) >> 1 AS digest, $origin AS origin
FROM key_bags
WHERE is_new
ORDER BY letters, digest;

CREATE OR REPLACE TEMP TABLE bag_concepts AS
SELECT bag, concept_id, bool_or(is_exact) AS is_exact, bool_or(is_indexed) AS is_indexed
FROM lexicon JOIN key_bags USING (key)
WHERE bag <> ''
GROUP BY ALL;

DROP TABLE key_bags;
