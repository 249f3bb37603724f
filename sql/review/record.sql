-- Add the events that the history lacks, each with what it replaced, and let the last on each term and scope be its decision.
-- Reads events. Writes review_history, reviews and the temporary table new_events.
CREATE OR REPLACE TEMP TABLE new_events AS
WITH arriving AS (SELECT *, fold(term) AS key FROM events ANTI JOIN review_history USING (event_id)),
states AS (
    SELECT key, scope, concept_ids, decision, -1 AS place FROM reviews SEMI JOIN arriving USING (key, scope)
    UNION ALL BY NAME
    FROM arriving
)
SELECT
    * EXCLUDE (place),
    nullif(last_value(CASE decision
        WHEN 'flag' THEN NULL WHEN 'forget' THEN '' WHEN 'none' THEN 'none' ELSE array_to_string(concept_ids, '|')
    END IGNORE NULLS) OVER (PARTITION BY key, scope ORDER BY place ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), '') AS replaced,
    (SELECT coalesce(max(sequence), 0) FROM review_history) + count(event_id) OVER (ORDER BY place) AS sequence
FROM states
QUALIFY event_id IS NOT NULL;

INSERT INTO review_history BY NAME FROM new_events ORDER BY sequence;

DELETE FROM reviews WHERE (key, coalesce(scope, '')) IN (SELECT (key, scope) FROM new_events WHERE decision <> 'flag');

INSERT INTO reviews BY NAME
SELECT * EXCLUDE (event_id, replaced, sequence) FROM new_events WHERE decision <> 'flag'
QUALIFY sequence = max(sequence) OVER (PARTITION BY key, scope) AND decision <> 'forget'
ORDER BY key, scope;
