-- Sort the keys by their reverse.
-- Reads training_set_keys. Writes backwards, and shared_edges empty.
CREATE OR REPLACE TEMP TABLE backwards AS
SELECT row_number() OVER (ORDER BY reverse(key), key_id) - 1 AS place, key_id, key
FROM training_set_keys
ORDER BY place;

CREATE OR REPLACE TEMP TABLE shared_edges (key_id UINTEGER, shared_start INTEGER, shared_end INTEGER);
