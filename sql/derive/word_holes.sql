-- Leave each word out of each bag in turn. A hole is the sum of the hashes of the other words, so it
-- has no word order. Reads bag_concepts. Writes stem_ids, word_holes, and word_pairs empty.
CREATE OR REPLACE TEMP TABLE stem_ids AS
SELECT row_number() OVER (ORDER BY stem)::INTEGER AS stem_id, stem
FROM (SELECT DISTINCT unnest(string_split(bag, ' ')) AS stem FROM bag_concepts WHERE is_exact)
UNION ALL
SELECT 0, '';

CREATE OR REPLACE TEMP TABLE word_holes AS
WITH hashed AS (
    SELECT
        string_split(bag, ' ') AS stems,
        list_sum(list_transform(stems, lambda stem: hash(stem) >> 14))::BIGINT AS whole,
        hash(concept_id) AS concept,
        is_indexed
    FROM bag_concepts WHERE is_exact
),
spread AS (SELECT unnest(list_append(list_distinct(stems), '')) AS stem, * EXCLUDE (stems) FROM hashed)
SELECT whole - if(stem = '', 0, hash(stem) >> 14)::BIGINT AS hole, stem_id, concept, is_indexed
FROM spread JOIN stem_ids USING (stem);

CREATE OR REPLACE TEMP TABLE word_pairs (
    a INTEGER, b INTEGER, positives INTEGER, negatives INTEGER, first UBIGINT, last UBIGINT, is_name BOOLEAN
);
SELECT count(*) FROM word_holes;
