-- Offer the names and codes of OMOP concepts under the standard concepts that they are or map to.
-- Reads omop_concepts, omop_synonyms, omop_maps. Writes omop_targets, offered, staged_types, staged_retired.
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
    code,
    term_type,
    language,
    is_invalid AS is_suppressed,
    is_standard AND term_type = 'PT' AS is_preferred,
    is_standard::INTEGER AS rank,
    is_standard AS is_exact,  -- a mapping may lead to something broader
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
