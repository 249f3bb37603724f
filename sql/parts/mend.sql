-- Weigh the words that the cores of one $kind have. For another word, find the one that it clips or mistypes, if only
-- one is that near and the word is no other name's. Reads asked_words, part_words, words. Writes nothing.
WITH known AS MATERIALIZED (SELECT word, weight FROM part_words WHERE kind = $kind),
strange AS MATERIALIZED (
    SELECT word AS asked FROM asked_words ANTI JOIN known USING (word)
    WHERE length(word) BETWEEN 4 AND 30 AND word[-1] > '9' AND may_mend
        AND word NOT IN (SELECT stem FROM words WHERE concepts > 2)
),
near AS (
    SELECT asked, word, weight, if(starts_with(word, asked), 0, damerau_levenshtein(asked, word)) AS distance
    FROM strange JOIN known ON left(asked, 2) = left(word, 2)
    WHERE starts_with(word, asked)
        OR (length(asked) >= 6 AND abs(length(asked) - length(word)) <= 1 AND jaro_similarity(asked, word) > 0.8)
)
SELECT word AS asked, word, weight FROM known SEMI JOIN asked_words USING (word)
UNION ALL
SELECT asked, min(word), arg_min(weight, word)
FROM (FROM near WHERE distance <= 1 + (length(asked) >= 11)::INTEGER QUALIFY distance = min(distance) OVER (PARTITION BY asked))
GROUP BY asked
HAVING starts_with(max(word), min(word));
