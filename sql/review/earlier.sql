-- Give the decisions that undo the events of one action: what held before each, or else to forget.
-- Reads review_history. Writes nothing.
WITH undone AS (SELECT term, key, event_id, sequence AS own FROM review_history WHERE starts_with(event_id, $action || '-')),
earlier AS (
    SELECT key, concept_ids, relation, codes, decision FROM review_history JOIN undone USING (key)
    WHERE sequence < own AND decision <> 'flag'
    QUALIFY sequence = max(sequence) OVER (PARTITION BY key)
)
SELECT term, key, concept_ids, relation, codes, coalesce(decision, 'forget') AS decision, 'Undo' AS comment, event_id AS seen
FROM undone LEFT JOIN earlier USING (key) ORDER BY own;
