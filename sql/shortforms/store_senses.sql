-- Merge the vocabulary's abbreviations with the listed senses: one row for each form and meaning.
-- Reads listed_senses, ordinary_words, names, concepts, lay_terms, whole_words. Writes senses.
CREATE OR REPLACE TEMP TABLE vocabulary_senses AS
WITH short_names AS (
    SELECT key, concept_id, min(name) AS short_form
    FROM names
    WHERE strlen(key) BETWEEN 2 AND 10 AND is_exact
    GROUP BY key, concept_id
    -- Some sources write every name in capitals: "PYREXIA" is no short form if "Pyrexia" is a name too.
    HAVING bool_or(is_abbreviation)
        OR (strlen(key) <= 6 AND bool_and(regexp_matches(name, '^[a-z]?[A-Z].*[A-Z]|^[a-z][A-Z]')))
)
SELECT replace(key, '.', '') AS key, short_form, name AS long_form, concept_id
FROM short_names JOIN concepts USING (concept_id)
WHERE regexp_full_match(short_form, '[A-Za-z][A-Za-z0-9&/.+-]+')
    AND NOT regexp_matches(short_form, '\d{3}')
    AND length(name) > length(short_form) + 2
    AND NOT list_contains(string_split(lower(name), ' '), key);

INSERT INTO senses BY NAME
WITH unlisted AS (
    FROM vocabulary_senses
    ANTI JOIN listed_senses USING (key, concept_id)
),
every_sense AS (
    FROM listed_senses
    UNION ALL BY NAME
    -- A vocabulary has no frequencies, and most of its abbreviations are rare in notes.
    SELECT *, lower(long_form) AS label, 0.2 / count(*) OVER (PARTITION BY key) AS frequency, 0 AS examples,
        'vocabulary' AS origin, []::TEXT[] AS cues
    FROM unlisted
),
ranked AS (
    SELECT *, row_number() OVER (
        PARTITION BY key, label
        ORDER BY list_position(['site', 'training', 'inventory', 'vocabulary'], origin), frequency DESC,
            examples DESC, short_form, long_form, concept_id
    ) AS rank
    FROM every_sense
),
merged AS (
    SELECT
        key,
        label,
        arg_min(short_form, rank) AS short_form,
        arg_min(long_form, rank) AS long_form,
        arg_min(origin, rank) AS origin,
        arg_min(concept_id, rank) AS concept_id,
        arg_min(lay_term, rank) AS lay_term,
        coalesce(arg_min(frequency, rank), 1) AS frequency,
        sum(examples) AS examples,
        coalesce(bool_or(is_plain), false) AS is_plain,
        list_sort(list_distinct(flatten(list(cues)))) AS cues
    FROM ranked
    GROUP BY key, label
)
SELECT
    merged.* EXCLUDE (is_plain, lay_term),
    -- The site's wording, then that of the Consumer Health Vocabulary, the inventory and other sources.
    CASE
        WHEN origin = 'site' AND merged.lay_term IS NOT NULL THEN merged.lay_term
        WHEN lower(lay_terms.lay_term) = label THEN merged.lay_term
        WHEN source = 'CHV' THEN lay_terms.lay_term
        ELSE coalesce(merged.lay_term, if(is_plain, NULL, lay_terms.lay_term))
    END AS lay_term,
    regexp_extract(key, '^(\pL+|\d+|\S)') AS head,
    key IN (FROM ordinary_words) OR (origin = 'vocabulary' AND key IN (FROM whole_words)) AS is_word
FROM merged LEFT JOIN lay_terms USING (concept_id)
ORDER BY head, key, label;
