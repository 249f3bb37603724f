-- List each name under each of its words, which match $word, with what `search._cost` gives it whatever is typed.
-- Reads name_rows, concepts. Writes search_words.
INSERT INTO search_words BY NAME
WITH named AS (
    SELECT checksum, fields[1] AS key, fields[2] AS concept_id, fields[3] = 'same' AS is_same, fields[4] = '1' AS is_preferred
    FROM (SELECT checksum, string_split(entry, chr(30)) AS fields FROM name_rows WHERE origin = 'vocabulary')
),
type_sets AS (
    SELECT semantic_types, (row_number() OVER (ORDER BY semantic_types) - 1)::INTEGER AS type_set
    FROM (SELECT DISTINCT semantic_types FROM concepts WHERE origin = 'vocabulary')
),
numbered AS MATERIALIZED (
    SELECT
        concept_id, (md5_number_lower(concept_id) >> 1)::BIGINT AS concept, type_set,
        round(4 * ln(coalesce(synonyms, 1) + 1))::INTEGER AS fame
    FROM concepts JOIN type_sets USING (semantic_types)
),
priced AS (
    SELECT
        checksum, concept, type_set, regexp_extract_all(key, $word) AS words,
        length(key)::INTEGER - 6 * is_preferred::INTEGER + 15 * (NOT is_same)::INTEGER
        + 10 * (NOT contains(key, ' ') AND NOT is_preferred)::INTEGER - fame AS cost
    FROM named JOIN numbered USING (concept_id)
)
SELECT word, checksum, concept, type_set, cost - 6 * (word = first)::INTEGER AS cost
FROM (SELECT unnest(words) AS word, words[1] AS first, checksum, concept, type_set, cost FROM priced)
ORDER BY word;
