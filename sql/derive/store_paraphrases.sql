-- Keep each word's best-supported paraphrases. One concept is too little to go by, unless both sides are its names, and
-- so is one in 40 of those that have the word. Reads bag_concepts; reads and drops paraphrase_pairs. Writes paraphrases.
INSERT INTO paraphrases BY NAME
SELECT stem, first || ' ' || second AS words, count(DISTINCT concept) AS concepts, $origin AS origin
FROM paraphrase_pairs
JOIN (
    SELECT stem, count(DISTINCT hash(concept_id)) AS uses
    FROM (SELECT concept_id, unnest(string_split(bag, ' ')) AS stem FROM bag_concepts) SEMI JOIN paraphrase_pairs USING (stem)
    GROUP BY stem
) USING (stem)
GROUP BY stem, first, second, uses HAVING (concepts > 1 OR bool_or(is_name)) AND 40 * concepts >= uses
QUALIFY row_number() OVER (PARTITION BY stem ORDER BY concepts DESC, words) <= 6
ORDER BY stem, words;

DROP TABLE paraphrase_pairs;
