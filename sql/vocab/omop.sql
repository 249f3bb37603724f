-- Offer the names and codes of OMOP concepts under the standard concepts that they are or map to.
-- Reads omop_concepts, omop_synonyms, omop_maps. Writes omop_targets, offered, and the staging tables.
CREATE TEMP TABLE omop_targets AS
SELECT id, target, count(*) OVER (PARTITION BY id) > 1 AS is_split
FROM (
    SELECT id, id AS target FROM omop_concepts WHERE is_standard
    UNION
    SELECT id, target FROM omop_maps
    WHERE is_mapping
        AND target IN (SELECT id FROM omop_concepts WHERE is_standard)
        AND id NOT IN (SELECT id FROM omop_concepts WHERE is_standard AND id IS NOT NULL)
);

CREATE OR REPLACE TEMP VIEW offered AS
WITH wordings AS (
    SELECT id, name, 'ENG' AS language, 'PT' AS term_type FROM omop_concepts
    UNION ALL
    SELECT id, name, if(language_id = '4180186', 'ENG', language_id), 'SY' FROM omop_synonyms
)
SELECT
    target AS concept_id,
    -- What maps to two concepts, as "diabetes with neuropathy" does, is a name of neither.
    if(is_split, NULL, wordings.name) AS name,
    coalesce(source, '') AS source,
    if(is_invalid AND source = 'ICD10CM', NULL, code) AS code,  -- a deleted code may lend its name, but is never given
    term_type,
    language,
    is_invalid AS is_suppressed,
    is_standard AND term_type = 'PT' AS is_preferred,
    is_standard::INTEGER AS rank,
    if(is_standard, 'same', 'broader') AS relation,  -- `Maps to` may lead uphill, and does not say so
    if(target IS NULL, 'with no standard concept', NULL) AS dropped
FROM wordings LEFT JOIN omop_concepts USING (id) LEFT JOIN omop_targets USING (id);

INSERT INTO staged_types
SELECT current_input(), id, domain, domain FROM omop_concepts WHERE is_standard AND domain IS NOT NULL;

-- A mapping, where there is one, wins over a replacement.
INSERT INTO staged_retired
SELECT current_input(), id, coalesce(omop_targets.target, replacements.target)
FROM omop_concepts
LEFT JOIN omop_targets USING (id)
LEFT JOIN (FROM omop_maps WHERE NOT is_mapping) AS replacements USING (id)
WHERE is_invalid;

-- The kind of a drug, and the title of a code whose name no one concept has.
INSERT INTO staged_properties
SELECT current_input(), id, source, code, 'class', class FROM omop_concepts WHERE is_standard AND domain = 'Drug'
UNION ALL
SELECT current_input(), target, source, code, 'title', name FROM omop_concepts JOIN omop_targets USING (id)
WHERE if(source = 'ICD10CM', NOT is_invalid, is_split);
