-- Merge the spellings of each term under the commonest that needs review, or else the commonest; most frequent term first.
-- Reads spellings. Writes nothing.
SELECT
    first(place ORDER BY is_open DESC, rows DESC, term, place) AS place, key,
    sum(rows)::BIGINT AS rows, sum(rows * is_open::INTEGER)::BIGINT AS open_rows
FROM (SELECT *, fold(term) AS key FROM spellings)
WHERE key <> ''
GROUP BY key
ORDER BY open_rows DESC, 3 DESC, key;
