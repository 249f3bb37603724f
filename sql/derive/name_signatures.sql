-- List the subconcepts of the names with two or more, in the keys numbered from $first up to $last: lists that
-- are being gathered cannot spill to disk. Reads name_parts, numbered_sets, training_set_concepts. Writes name_signatures.
INSERT INTO name_signatures
SELECT key_id, concept_id, list_transform(ranked, lambda part: part.place), list_transform(ranked, lambda part: part.ids)
FROM (
    SELECT key_id, concept_id, list_sort(list({place: place, ids: array_to_string(concept_ids, chr(31))})) AS ranked
    FROM name_parts JOIN numbered_sets USING (set_id) JOIN training_set_concepts USING (key_id)
    WHERE key_id >= $first AND key_id < $last AND semantic_type = '' AND NOT list_contains(concept_ids, concept_id)
    GROUP BY ALL HAVING count(*) >= 2
);
