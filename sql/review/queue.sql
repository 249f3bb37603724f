-- Put beside each distinct term of a mapped file its decision, its latest event and its state.
-- Reads the Parquet $file, reviews, review_history, concepts. Writes the temporary view queue.
CREATE OR REPLACE TEMP VIEW queue AS
WITH latest AS (
    SELECT
        key, event_id AS seen, decision = 'flag' AS is_flagged,
        -- One reviewer overruled another.
        decision NOT IN ('flag', 'forget') AND replaced <> coalesce(nullif(array_to_string(concept_ids, '|'), ''), 'none')
        AND reviewer IS DISTINCT FROM lag(reviewer) OVER (PARTITION BY key ORDER BY sequence) AS is_clash
    FROM review_history QUALIFY sequence = max(sequence) OVER (PARTITION BY key)
),
decided AS (
    SELECT
        key, reviewer, relation AS decided_relation, array_to_string(codes, '|') AS decided_codes,
        if(concept_ids = [], 'No concept', name || if(len(concept_ids) > 1, ' and more', '')) AS decided_name
    FROM reviews LEFT JOIN concepts ON concept_id = concept_ids[1]
)
SELECT
    *,
    CASE
        WHEN is_flagged THEN 'flagged' WHEN decided_name IS NOT NULL THEN 'decided'
        WHEN stage = 'reviewed' THEN 'doubtful' ELSE status
    END AS state,
    CASE WHEN decided_name IS NOT NULL THEN 0 WHEN stage = 'reviewed' OR is_flagged THEN rows ELSE open_rows END AS unsettled_rows
FROM read_parquet($file) LEFT JOIN latest USING (key) LEFT JOIN decided USING (key);
