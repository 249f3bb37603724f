-- Give each key the most bytes that it shares with a neighbour, at its start and at its end.
-- Reads training_set_keys; reads and drops shared_edges. Writes sharing.
CREATE OR REPLACE TEMP TABLE sharing AS
SELECT key_id, key, shared_start, shared_end
FROM training_set_keys
JOIN (
    SELECT key_id, max(shared_start) AS shared_start, max(shared_end) AS shared_end
    FROM shared_edges GROUP BY key_id
) USING (key_id)
ORDER BY key_id;

DROP TABLE shared_edges;
DROP TABLE backwards;
