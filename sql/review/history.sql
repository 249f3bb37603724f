-- List every decision that was made or withdrawn, oldest first.
-- Reads review_history. Writes nothing.
SELECT
    decided_at, reviewer, term, decision, nullif(array_to_string(concept_ids, '|'), '') AS concept_id, relation,
    nullif(array_to_string(codes, '|'), '') AS codes, replaced, comment, details, target, long_form
FROM review_history ORDER BY sequence;
