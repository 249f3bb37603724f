-- Sort the pairs of words, and of their differing starts and endings, into swaps and contrasts.
-- Reads and drops word_pairs, stem_ids, word_holes. Writes word_swaps, contrasts.
CREATE OR REPLACE TEMP TABLE differences AS
WITH counted AS MATERIALIZED (
    SELECT
        x.stem AS a, y.stem AS b, positives, negatives,
        -- One concept is too little to go by, unless the two words are both its names.
        first < last OR is_name AS is_supported
    FROM (
        SELECT a, b, sum(positives) AS positives, sum(negatives) AS negatives,
            min(first) AS first, max(last) AS last, bool_or(is_name) AS is_name
        FROM word_pairs GROUP BY a, b
    ) AS pair
    JOIN stem_ids AS x ON x.stem_id = pair.a
    JOIN stem_ids AS y ON y.stem_id = pair.b
    WHERE is_supported OR negatives >= 3 OR left(x.stem, 4) = left(y.stem, 4) OR right(x.stem, 4) = right(y.stem, 4)
),
parts AS (
    SELECT 'suffix' AS unit, a[size + 1:] AS one, b[size + 1:] AS other, positives, negatives
    FROM (SELECT *, shared_letters(a, b) AS size FROM counted WHERE left(a, 4) = left(b, 4))
    UNION ALL
    SELECT 'prefix', a[:-size - 1], b[:-size - 1], positives, negatives
    FROM (SELECT *, shared_letters(reverse(a), reverse(b)) AS size FROM counted WHERE right(a, 4) = right(b, 4))
),
one_way AS (
    SELECT a, b, 'word' AS unit, positives, negatives, is_supported FROM counted
    UNION ALL
    SELECT least(one, other), greatest(one, other), unit, sum(positives), sum(negatives), sum(positives) >= 3
    FROM parts WHERE length(one) <= 6 AND length(other) <= 6
    GROUP BY ALL HAVING count(*) >= 3
)
SELECT
    unnest([a, b]) AS old_text, unnest([b, a]) AS new_text, unit, $origin AS origin, positives, negatives,
    4 * positives < negatives AS is_contrast
FROM one_way
WHERE if(is_contrast, negatives >= 3, is_supported);

INSERT INTO contrasts BY NAME
SELECT * EXCLUDE (is_contrast) FROM differences WHERE is_contrast ORDER BY unit, old_text, new_text;

INSERT INTO word_swaps BY NAME
SELECT * EXCLUDE (is_contrast) FROM differences WHERE NOT is_contrast ORDER BY unit, old_text, new_text;

DROP TABLE differences;
DROP TABLE word_pairs;
DROP TABLE word_holes;
DROP TABLE stem_ids;
