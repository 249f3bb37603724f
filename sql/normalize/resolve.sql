-- Turn proposed keys into candidates: the concepts of those names, and the labels of those mentions.
-- Reads and empties proposals; reads readings, names, trained_names, concepts, hidden, allowed. Writes candidates.
INSERT INTO candidates BY NAME
WITH proposed AS MATERIALIZED (
    SELECT proposals.*, text, types, cv_split FROM proposals JOIN readings USING (reading_id)
),
entries AS (
    SELECT key, concept_id AS label, name, is_preferred, relation, NULL AS mentions
    FROM names SEMI JOIN proposals USING (key) WHERE $in_vocabulary
    UNION ALL
    SELECT key, label, NULL, false, 'same', mentions
    FROM trained_names SEMI JOIN proposals USING (key) WHERE $in_training
),
found AS MATERIALIZED (
    SELECT
        reading_id, proposed.key, entries.label, stage, evidence, strength, attempt, bag, types,
        bool_or(name IS NOT NULL) AS in_vocabulary,
        bool_or(is_preferred) AS is_preferred,
        max(relation) AS name_relation,  -- same, if any name is
        coalesce(bool_or(name = trim(text)), false) AS has_same_case,
        coalesce(min(name) FILTER (name = trim(text)), min(name), proposed.key) AS matched_name,
        coalesce(max(entries.mentions - coalesce(hidden.mentions, 0)), 0) AS mentions
    FROM proposed
    JOIN entries USING (key)
    LEFT JOIN hidden
        ON hidden.cv_split = proposed.cv_split AND hidden.key = entries.key AND hidden.label = entries.label
        AND (hidden.mentions IS NULL) = (entries.mentions IS NULL)
    -- "No concept" is a label for the very term, and for nothing that resembles it.
    WHERE (hidden.key IS NULL OR entries.mentions > hidden.mentions) AND (entries.label <> '' OR stage = 'exact')
    GROUP BY reading_id, proposed.key, entries.label, stage, evidence, strength, attempt, bag, types
),
described AS (
    SELECT concept_id, name, semantic_types, synonyms FROM concepts
    SEMI JOIN (SELECT split_part(label, chr(31), 1) AS concept_id FROM found) USING (concept_id)
)
SELECT found.* EXCLUDE (types), name, coalesce(semantic_types, []) AS semantic_types, synonyms
FROM found LEFT JOIN described ON concept_id = split_part(label, chr(31), 1)
WHERE label = '' OR (
    (types IS NULL OR list_has_any(types, semantic_types)) AND (NOT $is_bounded OR concept_id IN (FROM allowed))
)
QUALIFY attempt = min(attempt) OVER (PARTITION BY reading_id, stage);

DELETE FROM proposals;
