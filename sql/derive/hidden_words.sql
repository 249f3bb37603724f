-- List for each split the words that only its own mentions have: they are unknown to it.
-- Reads hidden, trained_names, bags, words. Writes nothing.
WITH gone AS (SELECT cv_split, key FROM hidden JOIN trained_names USING (key, label, mentions))
SELECT cv_split, stem
FROM (
    SELECT cv_split, stem, count(*) AS hidden_bags
    FROM (SELECT DISTINCT cv_split, bag, unnest(string_split(bag, ' ')) AS stem FROM gone JOIN bags USING (key) WHERE origin = 'training')
    GROUP BY ALL
)
JOIN (SELECT stem, sum(bags) AS bags FROM words GROUP BY stem) USING (stem)
WHERE hidden_bags >= bags;
