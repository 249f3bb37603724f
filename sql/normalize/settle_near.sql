-- Stop work on the readings that have a name with the same words, or within one letter.
-- Reads candidates, readings. Writes pending. Gives how many are left.
DELETE FROM pending
WHERE reading_id IN (
    SELECT reading_id FROM candidates JOIN readings USING (reading_id)
    WHERE stage IN ('reorder', 'slip') OR (length(loose) > 8 AND levenshtein(candidates.key, readings.key) <= 1)
);

SELECT count(*) FROM pending;
