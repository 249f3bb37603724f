-- Make room for the patterns and examples of a training set.
-- Reads nothing. Writes new_patterns and new_examples empty.
CREATE OR REPLACE TEMP TABLE new_patterns AS
SELECT * EXCLUDE (origin, score, is_used) FROM edit_patterns LIMIT 0;

CREATE OR REPLACE TEMP TABLE new_examples (
    pattern VARCHAR, unit VARCHAR, is_positive BOOLEAN, is_reversed BOOLEAN, from_id UINTEGER, to_id UINTEGER
);
