-- Merge the spellings of each term to review under the commonest, most frequent term first.
-- Reads spellings. Writes nothing.
SELECT first(place ORDER BY rows DESC, term, place) AS place, sum(rows)::BIGINT AS rows
FROM (SELECT *, fold(term) AS key FROM spellings)
WHERE key <> ''
GROUP BY key
ORDER BY 2 DESC, key;
