-- Propose the names that have the same subconcepts as the term, and at least two.
-- Reads pending, names, signatures. Writes proposals.
INSERT INTO proposals BY NAME
WITH grams AS MATERIALIZED (
    SELECT reading_id, unnest(ngrams(words)) AS key
    FROM (SELECT reading_id, plain_words(loose) AS words FROM pending)
    WHERE len(words) > 1
),
sets AS (
    SELECT key, list_sort(list(DISTINCT concept_id)) AS concept_ids FROM names SEMI JOIN grams USING (key)
    GROUP BY key HAVING is_subconcept(len(concept_ids))
),
signed AS MATERIALIZED (
    SELECT reading_id, list(DISTINCT concept_ids) AS sets, list_sort(list(DISTINCT key)) AS parts
    FROM grams JOIN sets USING (key)
    GROUP BY reading_id HAVING len(list(DISTINCT concept_ids)) >= 2
),
members AS MATERIALIZED (SELECT reading_id, unnest(list_distinct(flatten(sets))) AS concept_id FROM signed),
anchors AS MATERIALIZED (
    SELECT reading_id, a.concept_id || chr(31) || b.concept_id AS anchor
    FROM members AS a JOIN members AS b USING (reading_id) WHERE a.concept_id <= b.concept_id
),
near AS (
    SELECT reading_id, key, list_transform(subconcepts, lambda ids: string_split(ids, chr(31))) AS theirs
    FROM signatures JOIN anchors USING (anchor)
),
met AS (
    SELECT DISTINCT reading_id, key
    FROM near JOIN signed USING (reading_id)
    WHERE list_bool_and(list_transform(sets, lambda ids: list_has_any(ids, flatten(theirs))))
        AND list_bool_and(list_transform(theirs, lambda ids: list_has_any(ids, flatten(sets))))
)
SELECT
    reading_id, key, 'subconcept' AS stage,
    format('The name has the same subconcepts as the term: "{}"', array_to_string(parts, '", "')) AS evidence
FROM met JOIN signed USING (reading_id);
