-- Name each example's sense: by its concept, else its long form, else its id, else as having no concept.
-- Reads resolved_examples, concepts. Writes nothing.
SELECT
    short_form,
    coalesce(concepts.name, long_form, short_form) AS long_form,
    coalesce(lower(coalesce(concepts.name, long_form)), gold_id, 'no concept: ' || lower(short_form)) AS label,
    coalesce(concept_id, gold_id) AS concept_id,
    text_before,
    text_after
FROM resolved_examples LEFT JOIN concepts USING (concept_id)
ORDER BY corpus, position;
