-- Make labelled terms out of $size concepts' own names, each kind teaching one thing: a name that is
-- hidden, alone or with its word order variants; a name of a hidden concept; a name turned round; a name with modifiers; a slip.
-- Reads names, concepts, words. Writes synthetic, hidden.
CREATE OR REPLACE TEMP TABLE sampled AS
WITH picked AS (
    SELECT concept_id, row_number() OVER (ORDER BY lot) AS cv_split, list_contains(semantic_groups, 'CHEM') AS is_drug
    -- Concepts with more names are drawn more often, as they are in real text.
    FROM (SELECT concept_id, semantic_groups, md5_number_lower(concept_id) / least(synonyms, 8) AS lot FROM concepts ANTI JOIN (FROM names WHERE term_type = 'EXT') USING (concept_id) ORDER BY lot LIMIT $size)
)
SELECT cv_split, concept_id, is_drug, key, min(name) AS name, bag(stems(key)) AS bag, bool_or(is_exact) AS is_exact
FROM names JOIN picked USING (concept_id)
GROUP BY cv_split, concept_id, is_drug, key;

CREATE OR REPLACE TEMP TABLE synthetic AS
WITH drawn AS (
    SELECT *, md5_number_lower(key) AS lot, CASE
        WHEN cv_split % 20 < 8 THEN 'synonym'
        WHEN cv_split % 20 < 9 THEN 'variant'
        WHEN cv_split % 20 < 11 THEN 'turned'
        WHEN cv_split % 20 < 15 THEN 'unknown'
        WHEN cv_split % 20 < 18 THEN 'modified'
        ELSE 'slip'
    END AS kind
    FROM sampled
    WHERE is_exact AND length(key) BETWEEN 6 AND 60
    QUALIFY row_number() OVER (PARTITION BY cv_split ORDER BY contains(key, ','), lot) = 1
),
-- A modifier is a word that is often added to a name, and seldom ends one.
heads AS (
    SELECT stem FROM (SELECT stems(key)[-1] AS stem, concept_id FROM sampled WHERE NOT contains(key, ','))
    WHERE stem IS NOT NULL GROUP BY stem HAVING count(DISTINCT concept_id) > 5
),
modifiers AS (
    SELECT list(stem ORDER BY stem) AS stems
    FROM (
        SELECT stem FROM words
        WHERE harmful_drops >= 3 AND word_role(stem) IS NULL AND length(stem) > 3
            AND stem NOT IN (FROM heads) AND stem NOT IN (SELECT stem FROM broadenings WHERE negatives > positives)
        ORDER BY harmful_drops DESC, stem LIMIT 300
    )
),
placed AS (
    SELECT *, (2 + lot // 7 % (length(key) - 3))::INTEGER AS place FROM drawn, modifiers
)
SELECT cv_split, kind, concept_id, key, bag, CASE
    WHEN kind = 'modified' AND is_drug AND lot % 2 = 0 THEN format('{} {} mg', name, 5 * (1 + lot // 2 % 100))
    WHEN kind = 'modified' AND lot % 7 = 0 THEN concat_ws(' ', ['left', 'right', 'bilateral'][1 + (lot % 3)::INTEGER], name)
    WHEN kind = 'modified' AND lot % 7 = 1 THEN concat_ws(', ', name, stems[1 + (lot % len(stems))::INTEGER])
    WHEN kind = 'modified' THEN concat_ws(
        ' ', stems[1 + (lot % len(stems))::INTEGER], if(lot % 5 < 3, stems[1 + (lot // 1000 % len(stems))::INTEGER], NULL), name
    )
    WHEN kind = 'turned' THEN regexp_replace(key, '^(.+) ([^ ]+)$', if(lot % 2 = 0, '\2 of the \1', '\2 - \1'))
    WHEN kind <> 'slip' THEN name
    WHEN lot % 2 = 0 THEN key[:place - 1] || key[place + 1] || key[place] || key[place + 2:]
    WHEN lot % 4 = 1 THEN key[:place - 1] || key[place + 1:]
    ELSE key[:place - 1] || 'aeiou'[1 + (lot // 4 % 5)::INTEGER] || key[place + 1:]
END AS term
FROM placed;

CREATE OR REPLACE TEMP TABLE hidden AS
SELECT cv_split, sampled.key, sampled.concept_id AS label, NULL::BIGINT AS mentions
FROM sampled JOIN synthetic USING (cv_split)
WHERE kind = 'unknown' OR (kind = 'synonym' AND sampled.bag = synthetic.bag) OR (kind = 'variant' AND sampled.key = synthetic.key);

SELECT cv_split AS term_id, cv_split, term, [concept_id] AS gold FROM synthetic ORDER BY cv_split;
