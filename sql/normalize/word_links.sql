-- Link each stem of a reading to the stems that could stand for it: itself, learned swaps, and words
-- spelled alike. Reads reading_words, word_swaps, contrasts, word_trigrams. Writes word_links.
CREATE OR REPLACE TEMP TABLE word_links AS
WITH asked AS MATERIALIZED (SELECT DISTINCT stem FROM reading_words),
grams AS MATERIALIZED (
    SELECT stem, unnest(list_append(trigrams(stem), left(stem, 5))) AS trigram,
        strlen(stem) * 2 // 3 - 1 AS shortest, strlen(stem) * 4 // 3 + 2 AS longest
    FROM asked WHERE length(stem) BETWEEN 4 AND 40 AND stem[-1] > '9'
),
near AS (
    SELECT DISTINCT grams.stem, listed.stem AS other, jaro_winkler_similarity(grams.stem, listed.stem, 0.8) AS closeness
    FROM word_trigrams AS listed JOIN grams ON grams.trigram = listed.trigram
        AND strlen(listed.stem) BETWEEN shortest AND longest
    WHERE grams.stem <> listed.stem AND closeness > 0 AND ($training OR origin <> 'training')
),
closest AS MATERIALIZED (
    SELECT stem, other, reverse(stem) AS backwards, reverse(other) AS other_backwards
    FROM near QUALIFY row_number() OVER (PARTITION BY stem ORDER BY closeness DESC, other) <= 8
),
spelled AS MATERIALIZED (
    SELECT
        stem, other,
        shared_letters(stem, other) AS start,
        shared_letters(backwards, other_backwards) AS ending,
        2 * len(list_intersect(trigrams(stem), trigrams(other))) / (length(stem) + length(other)) AS overlap
    FROM closest
),
differences AS MATERIALIZED (
    SELECT stem, other, 'word' AS unit, stem AS old_text, other AS new_text FROM spelled
    UNION ALL
    SELECT stem, other, 'suffix', stem[start + 1:], other[start + 1:] FROM spelled WHERE start >= 4
    UNION ALL
    SELECT stem, other, 'prefix', stem[:-ending - 1], other[:-ending - 1] FROM spelled WHERE ending >= 4
),
learned AS (
    SELECT stem, other, sum(positives) / (sum(positives) + sum(negatives) + 1) AS score
    FROM (FROM word_swaps UNION ALL FROM contrasts) JOIN differences USING (unit, old_text, new_text)
    WHERE $training OR origin <> 'training'
    GROUP BY stem, other
),
kinds AS (
    SELECT stem, other, overlap, CASE
        WHEN score < 0.2 THEN 'contrast'
        -- A prefix that some words can do without, as in hyperkeratosis, changes most others.
        WHEN score >= 0.6 AND (ending < least(length(stem), length(other)) OR abs(length(stem) - length(other)) < 3) THEN 'form'
        WHEN start >= 4 AND list_has_all(['', 'e', 'd', 'ed', 'ing', 'ly'], [stem[start + 1:], other[start + 1:]])
            AND abs(length(stem) - length(other)) + (stem[-1] = 'd' OR other[-1] = 'd')::INTEGER > 1 THEN 'form'
        -- Two letters turned round, or one doubled, hardly ever make another word.
        WHEN is_one_edit AND start > 0 AND length(stem) >= 5
            -- Another letter in a short word, or another last letter, mostly does.
            AND NOT (start + ending + 1 = length(stem) AND length(stem) = length(other) AND (length(stem) < 7 OR ending = 0))
        THEN if(
            CASE sign(length(stem) - length(other))
                WHEN 0 THEN stem[start + 1] = other[start + 2] AND stem[start + 2] = other[start + 1]
                WHEN 1 THEN stem[start + 1] = stem[start]
                ELSE other[start + 1] = other[start]
            END,
            'slip', 'typo'
        )
        WHEN start >= 4 AND start >= 0.65 * least(length(stem), length(other)) THEN 'ending'
        WHEN overlap >= 0.4 THEN 'spelling'
    END AS kind
    FROM (
        SELECT *, CASE abs(length(stem) - length(other))
            WHEN 1 THEN start + ending >= least(length(stem), length(other))
            WHEN 0 THEN start + ending + 1 = length(stem) OR (
                start + ending + 2 = length(stem) AND stem[start + 1:start + 2] = reverse(other[start + 1:start + 2])
            )
        END AS is_one_edit
        FROM spelled
    )
    LEFT JOIN learned USING (stem, other)
),
swaps AS (
    SELECT old_text AS stem, new_text AS other, sum(positives) / (sum(positives) + sum(negatives) + 1) AS score
    FROM (FROM word_swaps UNION ALL FROM contrasts) SEMI JOIN asked ON old_text = stem
    WHERE unit = 'word' AND new_text <> '' AND ($training OR origin <> 'training')
    GROUP BY old_text, new_text HAVING score >= 0.2
    QUALIFY row_number() OVER (PARTITION BY old_text ORDER BY sum(positives) DESC, new_text) <= 12
),
links AS (
    SELECT stem, stem AS other, 'same' AS kind, 1.0 AS similarity FROM asked
    UNION ALL
    SELECT stem, other, if(score > 0.75, 'swap', 'weak swap'), 0.4 + 0.55 * score FROM swaps
    WHERE score >= 0.8 OR (word_role(stem) IS NULL AND word_role(other) IS NULL)
    UNION ALL
    SELECT stem, other, kind, CASE kind
        WHEN 'form' THEN 0.9 WHEN 'slip' THEN 0.9 WHEN 'typo' THEN 0.8 WHEN 'contrast' THEN 0.4 * overlap
        WHEN 'ending' THEN 0.55 + 0.3 * overlap ELSE 0.8 * overlap
    END
    FROM kinds WHERE kind IS NOT NULL
),
-- "pre axial" may be "preaxial", and "downslanting" may be "down slanting".
joined AS (
    SELECT reading_id, unnest([stems[place], stems[place + 1]]) AS stem, stems[place] || stems[place + 1] AS other
    FROM (SELECT *, unnest(range(1, len(stems))) AS place FROM reading_stems)
    WHERE length(other) > 5 AND stems[place][-1] > '9' AND stems[place + 1][-1] > '9'
),
halves AS MATERIALIZED (
    SELECT stem, cut, unnest([stem[:cut], stem[cut + 1:]]) AS other
    FROM (SELECT stem, unnest(range(3, least(length(stem), 30) - 2)) AS cut FROM (SELECT DISTINCT stem FROM reading_words WHERE NOT is_known))
),
parted AS (
    SELECT stem, other FROM halves SEMI JOIN (SELECT stem AS other FROM words WHERE concepts > 0) USING (other)
    QUALIFY count(*) OVER (PARTITION BY stem, cut) = 2 OR (length(other) >= 6 AND ends_with(stem, other))
),
linked AS (
    SELECT reading_id, links.* FROM reading_words JOIN links USING (stem)
    UNION ALL
    SELECT reading_id, stem, other, 'form', 0.95 FROM joined
    UNION ALL
    SELECT reading_id, stem, other, 'half', 0.7 FROM reading_words JOIN parted USING (stem)
)
SELECT
    reading_id, stem, other,
    -- A word that the vocabulary knows is less likely a mistake for another, unless it is long and only slipped.
    -- A short one that it does not know is no form of another.
    CASE
        WHEN is_known AND is_risky THEN 'spelling'
        WHEN kind = 'form' AND NOT is_known AND length(stem) < 6 AND length(other) - length(stem) BETWEEN 2 AND 3 AND starts_with(other, stem) AND similarity < 0.95 THEN 'ending'
        ELSE kind
    END AS kind,
    round(if(is_known AND is_risky, 0.65, similarity), 3)::DOUBLE AS similarity,
    weight ** 2 / total AS share
FROM (SELECT *, sum(weight ** 2) OVER (PARTITION BY reading_id) AS total FROM reading_words)
JOIN (SELECT *, kind = 'typo' OR (kind = 'slip' AND length(stem) < 9) AS is_risky FROM linked) AS linked USING (reading_id, stem)
WHERE NOT (is_hidden AND ends_with(kind, 'swap'))
QUALIFY row_number() OVER (PARTITION BY reading_id, stem, other ORDER BY linked.similarity DESC, linked.kind) = 1;
