-- Apply the tries whose letters are some key's, and propose the results, each by its best pattern.
-- Reads tries, letter_sums, marked, rewrites. Writes proposals.
INSERT INTO proposals BY NAME
WITH likely AS MATERIALIZED (FROM tries SEMI JOIN letter_sums USING (letters)),
tried_rewrites AS MATERIALIZED (
    SELECT rowid AS rewrite_id, needle, replacement, score, format(
        '{} ({} pattern from the {}: {} positives, {} negatives, score {:.3f})',
        pattern, unit, origin, positives, negatives, score
    ) AS words
    FROM rewrites WHERE rowid IN (SELECT first FROM likely UNION ALL SELECT second FROM likely)
),
once AS MATERIALIZED (
    SELECT reading_id, attempt, first, second, likely.letters, unnest(rewritten(text, needle, replacement)) AS text
    FROM likely JOIN marked USING (text_id) JOIN tried_rewrites ON rewrite_id = first
),
done AS (
    FROM once WHERE second IS NULL
    UNION ALL
    SELECT reading_id, attempt, first, second, letters, unnest(rewritten(text, needle, replacement))
    FROM once JOIN tried_rewrites ON rewrite_id = second
),
hits AS (
    FROM (SELECT *, text[2:-2] AS key, (md5_number_lower(key) >> 1)::BIGINT AS digest FROM done)
    SEMI JOIN (FROM letter_sums SEMI JOIN likely USING (letters)) USING (digest)
)
SELECT
    reading_id, key, attempt, $stage AS stage,
    one.score * coalesce(two.score, 1) AS strength,
    format('Rewritten to "{}" by {}', key, concat_ws(' and then ', one.words, two.words)) AS evidence
FROM hits JOIN tried_rewrites AS one ON one.rewrite_id = first LEFT JOIN tried_rewrites AS two ON two.rewrite_id = second
QUALIFY row_number() OVER (PARTITION BY reading_id, key ORDER BY attempt, strength DESC, evidence) = 1;
