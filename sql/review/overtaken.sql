-- Give the latest event on each arriving term, where it is not the one that the reviewer had seen.
-- Reads arriving, review_history. Writes nothing.
FROM (
    SELECT review_history.*, seen FROM review_history JOIN arriving USING (key)
    QUALIFY sequence = max(sequence) OVER (PARTITION BY key)
)
WHERE event_id IS DISTINCT FROM seen ORDER BY sequence;
