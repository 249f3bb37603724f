-- Offer SNOMED CT's descriptions. A fully specified name gives its tag as the type and the rest as a name.
-- Reads the rf2 tables. Writes rf2_inactive, rf2_terms, offered, staged_types, staged_retired, staged_versions.

-- An extension may restate a component of its edition: the latest row holds.
CREATE TEMP TABLE rf2_inactive AS
SELECT id FROM rf2_concepts GROUP BY id HAVING NOT arg_max(is_active, (since, is_active));

CREATE TEMP TABLE rf2_terms AS
SELECT *, if(is_full, nullif(regexp_extract(term, ' \(([^()]+)\)$', 1), ''), NULL) AS tag
FROM rf2_descriptions
QUALIFY row_number() OVER (PARTITION BY id ORDER BY since DESC, is_active DESC, term) = 1;

CREATE OR REPLACE TEMP VIEW offered AS
SELECT
    concept_id,
    if(tag IS NULL, term, term[:-length(tag) - 4]) AS name,
    'SNOMEDCT' AS source,
    concept_id AS code,
    is_active AND NOT is_full AND is_us IS NOT NULL AS is_preferred,
    CASE WHEN is_full THEN 'FN' WHEN is_preferred THEN 'PT' ELSE 'SY' END AS term_type,
    4 * is_active::INTEGER + 2 * is_full::INTEGER + coalesce(is_us::INTEGER, 0) AS rank,
    coalesce(MAP {
        'en': 'ENG', 'es': 'SPA', 'fr': 'FRE', 'de': 'GER', 'nl': 'DUT', 'sv': 'SWE', 'da': 'DAN', 'no': 'NOR',
        'fi': 'FIN', 'et': 'EST', 'it': 'ITA', 'pt': 'POR'
    }[language], upper(language)) AS language,
    NOT is_active AS is_suppressed,
    if(concept_id IN (FROM rf2_inactive), 'of inactive concepts', NULL) AS dropped
FROM rf2_terms LEFT JOIN (SELECT id, bool_or(is_us) AS is_us FROM rf2_preferences GROUP BY id) USING (id);

-- Tags are translated with the names, so the English one is taken where there is one.
INSERT INTO staged_types
SELECT current_input(), concept_id, tag, tag FROM rf2_terms WHERE is_active AND tag IS NOT NULL
QUALIFY rank() OVER (PARTITION BY concept_id ORDER BY language <> 'en') = 1;

INSERT INTO staged_retired SELECT current_input(), id, target FROM rf2_inactive LEFT JOIN rf2_associations USING (id);

INSERT INTO staged_versions
SELECT 'SNOMEDCT', max(since) FROM (SELECT since FROM rf2_concepts UNION ALL SELECT since FROM rf2_descriptions);
