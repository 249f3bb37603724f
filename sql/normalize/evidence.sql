-- List each candidate once, under the first of the $stages that proposed it, with what training and context say.
-- Reads candidates, readings, terms, trained_names, hidden, type_cues, codes, lineages, whole_words. Writes nothing.
WITH labelled AS (
    SELECT label, sum(mentions) AS mentions FROM trained_names WHERE $training GROUP BY label
),
unseen AS (SELECT cv_split, label, sum(mentions) AS mentions FROM hidden GROUP BY ALL),
cued AS (
    SELECT
        term_id, semantic_type,
        sum(weight) FILTER (cue = '') AS type_prior,
        sum(weight) FILTER (ends_with(cue, ':')) AS type_by_heading,
        avg(weight) FILTER (cue <> '' AND NOT ends_with(cue, ':')) AS type_by_nearby
    FROM (SELECT term_id, unnest(list_concat(nearby, ['', heading || ':'])) AS cue FROM terms)
    JOIN type_cues USING (cue) WHERE $training
    GROUP BY ALL
),
named AS (SELECT term_id, cv_split, unnest(named) AS key FROM terms),
in_document AS (
    SELECT term_id, concept_id AS label, true AS is_in_document FROM names JOIN named USING (key)
    UNION
    SELECT term_id, label, true
    FROM trained_names JOIN named USING (key) ANTI JOIN hidden USING (cv_split, key, label, mentions)
    WHERE $training
),
coded AS (
    SELECT DISTINCT concept_id AS label, true AS has_code
    FROM codes SEMI JOIN candidates ON concept_id = label WHERE $to IS NOT NULL AND list_contains($to::VARCHAR[], source)
),
placed AS (FROM lineages WHERE concept_id IN (SELECT label FROM candidates)),
-- Bit n of `stages` is set if the nth stage proposed the candidate.
once AS (
    SELECT *, bit_or(1 << (place - 1)) OVER same AS stages
    FROM (SELECT *, list_position($stages, stage) AS place FROM candidates WHERE stage <> 'exact')
    WINDOW same AS (PARTITION BY reading_id, key, label)
    QUALIFY row_number() OVER (same ORDER BY place, evidence) = 1
    UNION ALL
    SELECT *, 0, 0 FROM candidates WHERE stage = 'exact'
)
SELECT
    candidates.*, readings.term_id, text, readings.key AS term_key, is_written_out,
    (coalesce(labelled.mentions, 0) - coalesce(unseen.mentions, 0))::BIGINT AS concept_mentions,
    coalesce(type_prior, 0) AS type_prior,
    coalesce(type_by_heading, 0) AS type_by_heading,
    coalesce(type_by_nearby, 0) AS type_by_nearby,
    coalesce(is_in_document, false) AS is_in_document,
    coalesce(has_code, false) AS has_code,
    readings.key IN (SELECT word FROM whole_words SEMI JOIN readings ON word = key) AS is_word,
    coalesce(children, 0) AS children, coalesce(ancestors, []) AS ancestors, coalesce(is_rare, false) AS is_rare
FROM once AS candidates
JOIN readings USING (reading_id)
LEFT JOIN labelled USING (label)
LEFT JOIN unseen USING (cv_split, label)
LEFT JOIN cued ON cued.term_id = readings.term_id AND semantic_type = semantic_types[1]
LEFT JOIN in_document ON in_document.term_id = readings.term_id AND in_document.label = candidates.label
LEFT JOIN placed ON placed.concept_id = candidates.label
LEFT JOIN coded ON coded.label = candidates.label;
