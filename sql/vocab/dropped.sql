-- Count the rows that were read and not stored, by reason, the commonest first.
-- Reads staged, chosen, names. Writes nothing.
WITH reasons AS (
    SELECT
        CASE
            WHEN dropped IS NOT NULL THEN dropped
            WHEN name IS NULL THEN NULL
            WHEN chosen.concept_id IS NULL THEN 'of concepts outside --sab or --type'
            ELSE 'repeated or blank'
        END AS reason,
        sum(rows) - if(reason = 'repeated or blank', (SELECT count(*) FROM names), 0) AS rows
    FROM staged LEFT JOIN chosen USING (concept_id)
    GROUP BY reason
)
SELECT reason, rows::BIGINT FROM reasons WHERE reason IS NOT NULL AND rows > 0 ORDER BY rows DESC, reason;
