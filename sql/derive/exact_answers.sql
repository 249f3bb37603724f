-- Store the answer of each plain key, which is that of the one that stood for all with the same facts.
-- Reads plain_keys, sampled_answers, concepts. Writes exact_answers.
INSERT INTO exact_answers BY NAME
SELECT key, concept_id, name, semantic_types, list_sort(list_distinct(string_split(spellings, chr(31)))) AS spellings, confidence, evidence
FROM plain_keys JOIN sampled_answers USING (facts) JOIN concepts USING (concept_id)
ORDER BY key;
