-- Split the pending readings into stems, and weigh them.
-- Reads pending, words, broadenings, hidden_words. Writes reading_stems, reading_words.
CREATE OR REPLACE TEMP TABLE reading_stems AS
SELECT
    reading_id, cv_split, stems(loose) AS stems,
    -- The head is the word that the rest describes: the last before a comma, dash, bracket or preposition.
    list_filter(
        stems(regexp_replace(loose, '([,;:] | - | \(| (of|in|with|without|on|to|for|at|after|from|due|by) ).*', '')),
        lambda stem: length(stem) > 2 AND stem[-1] > '9'
    )[-1] AS head
FROM pending;

CREATE OR REPLACE TEMP TABLE reading_words AS
WITH spread AS MATERIALIZED (
    SELECT reading_id, cv_split, head, stem, min(place) AS place
    FROM (SELECT *, unnest(stems) AS stem, generate_subscripts(stems, 1) AS place FROM reading_stems)
    GROUP BY ALL
),
facts AS (
    SELECT
        stem, sum(concepts) FILTER (origin = 'vocabulary') AS concepts, sum(bags) AS bags,
        sum(harmless_drops) AS harmless, sum(harmful_drops) AS harmful
    FROM words SEMI JOIN spread USING (stem) WHERE $training OR origin <> 'training' GROUP BY stem
),
broadening AS (
    -- One or two pairs say little, and may be the very name that a synthetic example hides.
    SELECT stem, (sum(positives) + 0.5) / (sum(positives + negatives) + 1) AS score
    FROM broadenings SEMI JOIN spread USING (stem) GROUP BY stem HAVING sum(positives + negatives) > 2
)
SELECT
    reading_id, spread.stem, place, word_role(spread.stem) AS role, coalesce(spread.stem = head, false) AS is_head,
    hidden_words.stem IS NOT NULL AS is_hidden,
    coalesce(bags > 0, false) AS is_known,
    coalesce(harmless + harmful > 0, false) OR is_qualifier(spread.stem) AS is_modifier,
    coalesce(harmless / (harmless + harmful + 1), 0) AS droppable,
    greatest(coalesce(score, 0.5), if(is_qualifier(spread.stem), 0.9, 0)) AS broadening,
    rarity(concepts, $concepts) AS weight
FROM spread
LEFT JOIN hidden_words USING (cv_split, stem)
LEFT JOIN broadening USING (stem)
LEFT JOIN facts ON facts.stem = if(hidden_words.stem IS NULL, spread.stem, NULL);
