-- Index the keys of one $origin by their stems.
-- Reads lexicon. Writes bags, bag_concepts.
CREATE OR REPLACE TEMP TABLE key_bags AS
SELECT key, bag(stems(key)) AS bag FROM (SELECT DISTINCT key FROM lexicon);

INSERT INTO bags BY NAME
SELECT bag, key, $origin AS origin
FROM key_bags SEMI JOIN (FROM lexicon WHERE is_indexed) USING (key)
WHERE bag <> ''
ORDER BY bag, key;

CREATE OR REPLACE TEMP TABLE bag_concepts AS
SELECT bag, concept_id, bool_or(is_exact) AS is_exact, bool_or(is_indexed) AS is_indexed
FROM lexicon JOIN key_bags USING (key)
WHERE bag <> ''
GROUP BY ALL;

DROP TABLE key_bags;
