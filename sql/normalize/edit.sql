-- Propose the edited terms that are keys, each with the best of the patterns that lead to it.
-- Reads edited, names, trained_names, rewrites. Writes proposals.
INSERT INTO proposals BY NAME
WITH hits AS MATERIALIZED (
    FROM edited WHERE key IN (SELECT key FROM names SEMI JOIN edited USING (key))
    UNION
    FROM edited SEMI JOIN trained_names USING (key)
),
told AS (
    SELECT rowid AS rewrite_id, score, positives, format(
        '{} ({} pattern from the {}: {} positives, {} negatives, score {:.3f})',
        pattern, unit, origin, positives, negatives, score
    ) AS words
    FROM rewrites WHERE rowid IN (SELECT first FROM hits UNION ALL SELECT second FROM hits)
)
SELECT
    reading_id, key, attempt, $stage AS stage,
    one.score * coalesce(two.score, 1) AS strength,
    format('Rewritten to "{}" by {}', key, concat_ws(' and then ', one.words, two.words)) AS evidence
FROM hits JOIN told AS one ON one.rewrite_id = first LEFT JOIN told AS two ON two.rewrite_id = second
QUALIFY row_number() OVER (PARTITION BY reading_id, key ORDER BY attempt, strength DESC, evidence) = 1;
