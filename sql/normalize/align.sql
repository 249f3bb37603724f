-- Pair the words of each reading with those of each inexact candidate's name, and sum up what differs.
-- Reads candidates, reading_words, word_links, words, contrasts, terms. Writes pairs. Gives the alignments.
UPDATE candidates SET bag = bag(stems(key)) WHERE bag IS NULL AND stage NOT IN ('exact', 'document');

CREATE OR REPLACE TEMP TABLE pairs AS
SELECT row_number() OVER () AS pair_id, *
FROM (SELECT DISTINCT reading_id, bag FROM candidates WHERE bag IS NOT NULL);

WITH spread AS MATERIALIZED (
    SELECT pair_id, reading_id, unnest(list_distinct(string_split(bag, ' '))) AS other FROM pairs
),
facts AS (
    SELECT
        stem AS other, word_role(stem) AS role,
        rarity(sum(concepts) FILTER (origin = 'vocabulary'), $concepts) AS weight,
        sum(harmless_drops) / (sum(harmless_drops + harmful_drops) + 1) AS droppable
    FROM words SEMI JOIN spread ON other = stem WHERE $training OR origin <> 'training' GROUP BY stem
),
matched AS MATERIALIZED (
    -- A word that has its very self on the other side stands for nothing else.
    WITH touching AS MATERIALIZED (
        SELECT pair_id, stem, other, kind, similarity FROM spread JOIN word_links USING (reading_id, other)
    ),
    same AS (SELECT pair_id, stem FROM touching WHERE kind = 'same')
    FROM touching WHERE kind = 'same'
    UNION ALL
    (
        FROM touching
        ANTI JOIN same AS ours ON ours.pair_id = touching.pair_id AND ours.stem = touching.stem
        ANTI JOIN same AS theirs ON theirs.pair_id = touching.pair_id AND theirs.stem = touching.other
        QUALIFY similarity = max(similarity) OVER (PARTITION BY touching.pair_id, touching.stem)
    )
),
term_side AS MATERIALIZED (
    SELECT
        pair_id, reading_words.*, coalesce(similarity, 0) AS similarity, kind,
        coalesce(kind IN ('same', 'swap', 'form', 'slip', 'typo'), false) AS is_met
    FROM pairs
    JOIN reading_words USING (reading_id)
    LEFT JOIN (
        SELECT pair_id, stem, max(similarity) AS similarity, min(kind) AS kind FROM matched GROUP BY ALL
    ) USING (pair_id, stem)
),
name_side AS MATERIALIZED (
    SELECT
        pair_id, reading_id, facts.*, coalesce(similarity, 0) AS similarity, coalesce(is_met, false) AS is_met
    FROM spread
    JOIN facts USING (other)
    LEFT JOIN (
        SELECT
            pair_id, other, max(similarity) AS similarity,
            bool_or(kind IN ('same', 'swap', 'form', 'slip', 'typo')) AS is_met
        FROM matched GROUP BY ALL
    ) USING (pair_id, other)
),
contrasted AS (
    SELECT pair_id, min(stem || ' / ' || other) AS contrast
    FROM (
        SELECT pair_id, stem, other FROM matched WHERE kind = 'contrast'
        UNION ALL
        SELECT pair_id, stem, other
        FROM (SELECT pair_id, stem FROM term_side WHERE NOT is_met)
        JOIN (SELECT pair_id, other FROM name_side WHERE NOT is_met) USING (pair_id)
        SEMI JOIN (
            FROM contrasts SEMI JOIN reading_words ON old_text = stem
            WHERE unit = 'word' AND ($training OR origin <> 'training')
        ) ON old_text = stem AND new_text = other
    )
    GROUP BY pair_id
),
of_term AS (
    SELECT
        pair_id,
        sum(weight * similarity) / sum(weight) AS term_cover,
        sum(weight * similarity * (1 - droppable)) / sum(weight * (1 - droppable)) AS core_cover,
        sum((1 - similarity) * (1 - droppable)) AS term_gap,
        sum((1 - similarity) * (1 - droppable) * weight) AS term_gap_weight,
        coalesce(max(similarity) FILTER (is_head), 1) AS head_cover,
        count_if(kind IN ('swap', 'form')) AS swaps,
        count_if(kind = 'slip') AS slips,
        count_if(kind = 'typo') AS typos,
        count_if(kind IN ('ending', 'weak swap', 'half')) AS near_words,
        count_if(kind = 'spelling') AS look_alikes,
        count_if(NOT is_met AND role = 'marker') AS lost_markers,
        count_if(NOT is_met AND NOT is_known AND NOT is_modifier AND role IS NULL) AS lost_unknowns,
        count_if(kind IS NULL AND NOT is_modifier) AS lost_rarities,
        min(broadening) FILTER (NOT is_met AND (droppable < 0.7 OR role IS NOT NULL)) AS broadening,
        count_if(NOT is_met AND kind IS NOT NULL) AS half_met,
        min(stem) FILTER (is_known AND kind = 'spelling') AS other_known_word,
        -- Bit n is set for the nth word: which are left over, and which have any counterpart.
        sum(if(NOT is_met AND (droppable < 0.7 OR role IS NOT NULL), 1::BIGINT << least(place, 50), 0))::BIGINT AS unmatched_word_mask,
        sum(if(similarity >= 0.6, 1::BIGINT << least(place, 50), 0))::BIGINT AS covered,
        coalesce(
            min(stem) FILTER (NOT is_met AND role = 'changes'),
            CASE WHEN min(place) FILTER (NOT is_met AND role = 'negates') < max(place) FILTER (is_met)
                    OR max(place) FILTER (NOT is_met AND role = 'negates') = max(place)  -- a form's answer
                THEN min(stem) FILTER (NOT is_met AND role = 'negates') END
        ) AS trigger
    FROM term_side GROUP BY pair_id
),
of_name AS (
    SELECT
        pair_id,
        sum(weight * similarity) / sum(weight) AS name_cover,
        sum((1 - similarity) * (1 - droppable)) AS name_gap,
        sum((1 - similarity) * (1 - droppable) * weight) AS name_gap_weight,
        count_if(similarity < 0.5 AND droppable < 0.5) AS extra_words,
        count_if(similarity < 0.5 AND list_contains(nearby, other)) AS extra_words_nearby,
        min(other) FILTER (NOT is_met AND role IS NOT NULL) AS extra_marker,
        min(other) FILTER (NOT is_met AND droppable < 0.7) AS needed_word,
        min(other) FILTER (NOT is_met) AS other_word
    FROM name_side JOIN (SELECT term_id, nearby FROM terms) ON term_id = reading_id // 2
    GROUP BY pair_id
)
SELECT
    * EXCLUDE (pair_id, needed_word, other_word, own),
    1 - levenshtein(left(own, 50), left(bag, 50)) / least(greatest(strlen(own), strlen(bag)), 50) AS likeness,
    -- A droppable word is harmless only if the term has no other word in its place.
    if(unmatched_word_mask > 0, other_word, needed_word) AS extra_word
FROM pairs JOIN of_term USING (pair_id) JOIN of_name USING (pair_id) LEFT JOIN contrasted USING (pair_id)
JOIN (SELECT reading_id, len(stems) AS term_words, bag(stems) AS own FROM reading_stems) USING (reading_id);
