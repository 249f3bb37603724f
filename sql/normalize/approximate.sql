-- Propose the $nearest names that share most weight with the term, through words and their look-alikes.
-- Reads word_links, postings, bags, readings. Writes proposals.
INSERT INTO proposals BY NAME
WITH links AS MATERIALIZED (
    SELECT reading_id, other AS stem, max(similarity) AS similarity, max(share) AS share
    FROM word_links SEMI JOIN pending USING (reading_id) WHERE kind <> 'contrast' GROUP BY reading_id, other
    -- A long term is found by its weightiest words.
    QUALIFY row_number() OVER (PARTITION BY reading_id ORDER BY round(max(similarity) ** 4 * max(share), 9) DESC, other) <= 24
),
sharing AS MATERIALIZED (
    -- In whole numbers, so that the order of addition cannot break a tie.
    SELECT
        reading_id, bag,
        least(sum((similarity * postings.share)::INTEGER)::INTEGER, 1000)
        * (least(sum((similarity * links.share * 1000)::INTEGER)::INTEGER, 1000) + 100) AS nearness
    FROM postings JOIN links USING (stem)
    WHERE ($training OR origin <> 'training') AND place <= 20 + 2000 * links.share * similarity ** 4
    GROUP BY reading_id, bag
),
-- Few names reach the bar, and only those need sorting.
bars AS (SELECT reading_id, max(nearness, $nearest::INTEGER) AS highest FROM sharing GROUP BY reading_id),
nearest AS MATERIALIZED (
    SELECT reading_id, bag
    FROM sharing JOIN (SELECT reading_id, greatest(highest[1], 8 * highest[-1]) AS bar FROM bars) USING (reading_id)
    WHERE 8 * nearness >= bar
    QUALIFY row_number() OVER (PARTITION BY reading_id ORDER BY nearness DESC, bag) <= $nearest
)
SELECT DISTINCT reading_id, key, bag, 'approximate' AS stage, 'The name is among the nearest by words and trigrams' AS evidence
FROM bags JOIN nearest USING (bag);
