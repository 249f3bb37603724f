-- Turn the staged rows of the chosen concepts into the vocabulary's tables, each sorted by its look-up key.
-- Reads chosen, all_types, the staging tables. Writes names, concepts, codes, semantic_types, lay_terms, sources.
CREATE TEMP TABLE keyed AS
SELECT
    * EXCLUDE (name, is_preferred, rank, input, language),
    trim(name) AS name,
    fold(name) AS key,
    -- One number orders a concept's names, the least first: the first language asked for, marked as
    -- preferred, the first vocabulary, the highest rank, and a full name before a short form.
    (coalesce(list_position(listed($languages), language), (language <> 'ENG')::INTEGER + 1, 1)::BIGINT << 52)
        + ((NOT is_preferred)::BIGINT << 51) + (input::BIGINT << 34) - 2 * rank::BIGINT
        + is_abbreviation::BIGINT AS precedence
FROM (SELECT * EXCLUDE (is_suppressed, lay_term, dropped, rows) FROM staged WHERE name IS NOT NULL)
SEMI JOIN chosen USING (concept_id);

CREATE TEMP TABLE preferred AS
SELECT concept_id, name, source FROM keyed WHERE key <> ''
QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY precedence, name, source) = 1;

-- A name that a source gives a concept twice is stored once, as its best row.
INSERT INTO names BY NAME
SELECT
    concept_id, name, key, source, code, term_type,
    preferred.concept_id IS NOT NULL AS is_preferred,
    bool_or(keyed.relation = 'same') OVER repeats AS is_exact,
    if(bool_or(keyed.relation = 'same') OVER repeats, 'same', keyed.relation) AS relation,
    bool_or(is_abbreviation) OVER repeats AS is_abbreviation
FROM keyed LEFT JOIN preferred USING (concept_id, name, source)
WHERE key <> ''
WINDOW repeats AS (
    PARTITION BY concept_id, name, source ORDER BY precedence, code, term_type
    ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING
)
QUALIFY row_number() OVER repeats = 1
ORDER BY key, concept_id, name, source;
DROP TABLE keyed;

CREATE TEMP TABLE concept_types AS
SELECT DISTINCT concept_id, semantic_type FROM staged_types SEMI JOIN preferred USING (concept_id);

INSERT INTO semantic_types BY NAME
FROM all_types SEMI JOIN concept_types USING (semantic_type) ORDER BY semantic_type;

-- Lists are built by a window, which can spill to disk as a grouped list() cannot.
INSERT INTO concepts BY NAME
SELECT
    concept_id,
    name,
    list_sort(coalesce(types, [])) AS semantic_types,
    list_sort(list_distinct(coalesce(groups, []))) AS semantic_groups,
    'vocabulary' AS origin
FROM preferred LEFT JOIN (
    SELECT concept_id, list(semantic_type) OVER concept AS types, list(semantic_group) OVER concept AS groups
    FROM concept_types JOIN all_types USING (semantic_type)
    WINDOW concept AS (PARTITION BY concept_id)
    QUALIFY row_number() OVER concept = 1
) USING (concept_id)
ORDER BY concept_id;

INSERT INTO codes BY NAME
SELECT DISTINCT concept_id, source, code FROM staged SEMI JOIN preferred USING (concept_id)
WHERE code IS NOT NULL
ORDER BY concept_id, source, code;

-- The Consumer Health Vocabulary chose its wording from what the public writes, so it comes first.
-- Then an exact synonym, a preferred name that is itself plain, anything but a short form, the briefest.
INSERT INTO lay_terms BY NAME
WITH offers AS (
    SELECT concept_id, lay_term, source, relation = 'same' AS is_exact FROM staged WHERE lay_term IS NOT NULL
    UNION ALL
    SELECT cui, lay_term, 'CHV', true FROM staged_lay
    UNION ALL
    SELECT concept_id, lay_term, 'CHV', true FROM staged_lay JOIN codes ON source = 'UMLS' AND code = cui
)
SELECT concept_id, lay_term, offers.source
FROM offers JOIN preferred USING (concept_id)
QUALIFY row_number() OVER (
    PARTITION BY concept_id
    ORDER BY offers.source <> 'CHV', NOT is_exact, lower(lay_term) <> lower(name), lay_term = upper(lay_term),
        length(lay_term), lay_term, offers.source
) = 1
ORDER BY concept_id;

INSERT INTO sources BY NAME
SELECT source, version, coalesce(names, 0) AS names, coalesce(codes, 0) AS codes
FROM (SELECT source, count(*) AS names FROM names GROUP BY source)
FULL JOIN (SELECT source, count(*) AS codes FROM codes GROUP BY source) USING (source)
LEFT JOIN (SELECT source, max(version) AS version FROM staged_versions GROUP BY source) USING (source)
ORDER BY source;
