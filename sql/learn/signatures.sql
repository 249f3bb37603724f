-- Store each name's signature, if it has two subconcepts or more, under the concepts of its two rarest.
-- Reads lesson, lesson_keys; reads and drops name_parts, concept_sets. Writes signatures.
CREATE OR REPLACE TEMP TABLE name_signatures AS
WITH sets AS (SELECT set_id, any_value(concept_ids) AS concept_ids FROM concept_sets GROUP BY set_id),
uses AS (SELECT set_id, count(*) AS uses FROM name_parts GROUP BY set_id),
-- Sets are numbered from the rarest, so that sorting the numbers puts the anchors first.
numbered AS MATERIALIZED (
    SELECT row_number() OVER (ORDER BY uses, concept_ids) AS place, set_id, concept_ids
    FROM sets JOIN uses USING (set_id)
),
by_name AS (
    SELECT key_id, concept_id, list_sort(list(place)) AS places
    FROM name_parts JOIN numbered USING (set_id) JOIN lesson_keys USING (key_id) JOIN lesson USING (key)
    WHERE NOT list_contains(concept_ids, concept_id)
    GROUP BY ALL HAVING count(*) >= 2
),
different AS (
    SELECT concept_id, places, min(key_id) AS key_id FROM by_name GROUP BY concept_id, places
    -- Subconcepts that a crowd of concepts share ("methyl" and "acid") point to none of them.
    QUALIFY count(*) OVER (PARTITION BY places) <= $crowd
)
SELECT concept_id, key_id, list_sort(list({place: place, ids: array_to_string(concept_ids, chr(31))})) AS ranked
FROM (SELECT *, unnest(places) AS place FROM different) JOIN numbered USING (place)
GROUP BY ALL;

INSERT INTO signatures BY NAME
SELECT least(a, b) || chr(31) || greatest(a, b) AS anchor, concept_id, key, subconcepts
FROM (
    SELECT *, unnest(string_split(subconcepts[2], chr(31))) AS b
    FROM (
        SELECT *, unnest(string_split(subconcepts[1], chr(31))) AS a
        FROM (SELECT *, list_transform(ranked, lambda part: part.ids) AS subconcepts FROM name_signatures)
    )
)
JOIN lesson_keys USING (key_id)
ORDER BY anchor, concept_id, key;

DROP TABLE name_signatures;
DROP TABLE name_parts;
DROP TABLE concept_sets;
