-- A word whose every bag is hidden from a fold is unknown to it.
-- Reads hidden, trained_names, bags, words. Writes hidden_words.
CREATE OR REPLACE TEMP TABLE hidden_words AS
WITH gone AS (
    SELECT cv_split, key FROM hidden WHERE mentions IS NULL
    UNION
    SELECT cv_split, key FROM hidden JOIN trained_names USING (key, label, mentions)
)
SELECT cv_split, stem
FROM (
    SELECT cv_split, stem, count(*) AS hidden_bags
    FROM (SELECT DISTINCT cv_split, bag, unnest(string_split(bag, ' ')) AS stem FROM gone JOIN bags USING (key) WHERE origin = $origin)
    GROUP BY ALL
)
JOIN (SELECT stem, sum(bags) AS bags FROM words GROUP BY stem) USING (stem)
WHERE hidden_bags >= bags;
