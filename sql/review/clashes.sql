-- List the stored decisions that arriving ones would change, each with who made it and when.
-- Reads arriving, reviews. Writes nothing.
SELECT
    arriving.term,
    concat_ws(
        ' ', nullif(array_to_string(reviews.concept_ids, '|'), ''), coalesce(nullif(reviews.relation, 'same'), if(reviews.concept_ids = [], 'none', NULL)),
        'by ' || reviews.reviewer, 'on ' || reviews.decided_at[:10]
    ) AS was,
    concat_ws(' ', coalesce(nullif(array_to_string(arriving.concept_ids, '|'), ''), 'none'), nullif(arriving.relation, 'same')) AS now
FROM arriving JOIN reviews USING (key)
WHERE reviews.concept_ids <> arriving.concept_ids OR reviews.relation <> arriving.relation
ORDER BY row;
