-- Propose the $nearest names that share most weight with the term, through words and their look-alikes.
-- Reads word_links, postings, bags, readings. Writes proposals.
INSERT INTO proposals BY NAME
WITH links AS MATERIALIZED (
    SELECT reading_id, other AS stem, max(similarity) AS similarity, max(share) AS share
    FROM word_links SEMI JOIN pending USING (reading_id) WHERE kind <> 'contrast' GROUP BY ALL
),
sharing AS (
    -- In whole numbers, so that the order of addition cannot break a tie.
    SELECT
        reading_id, bag,
        least(sum((similarity * postings.share)::INTEGER), 1000)::INTEGER AS of_name,
        least(sum((similarity * links.share * 1000)::INTEGER), 1000)::INTEGER AS of_term
    FROM postings JOIN links USING (stem)
    WHERE $training OR origin <> 'training'
    GROUP BY ALL
),
nearest AS MATERIALIZED (
    SELECT reading_id, unnest(min({far: -of_name * (of_term + 100), bag: bag}, $nearest)).bag AS bag
    FROM sharing GROUP BY reading_id
)
SELECT DISTINCT reading_id, key, bag, 'approximate' AS stage, 'The name is among the nearest by words and trigrams' AS evidence
FROM bags JOIN nearest USING (bag);
