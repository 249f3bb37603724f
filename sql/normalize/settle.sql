-- Stop work on the readings that have candidates, and on a term as written if its document defines it.
-- Reads candidates, terms. Writes pending. Gives how many are left.
DELETE FROM pending
WHERE reading_id IN (
    SELECT reading_id FROM candidates
    UNION ALL
    SELECT 2 * term_id FROM terms WHERE long_form_origin = 'definition'
);

SELECT count(*) FROM pending;
