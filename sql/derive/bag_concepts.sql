-- List the concepts of each bag.
-- Reads lexicon, bags. Writes bag_concepts.
CREATE OR REPLACE TEMP TABLE bag_concepts AS
SELECT bag, concept_id, bool_or(is_exact) AS is_exact, bool_or(is_indexed) AS is_indexed
FROM lexicon JOIN bags USING (key)
GROUP BY ALL;
