-- Store the macros with which a plain DuckDB client looks terms up, and walks the hierarchy.
-- Reads nothing. Writes macros.

-- The macros have no ranker. So they answer only where it has nothing to weigh: one concept, and no short form.
CREATE OR REPLACE MACRO normalize_terms(table_name, term_column) AS TABLE
WITH asked AS MATERIALIZED (
    SELECT term, fold(term) AS key FROM (SELECT DISTINCT term_column::VARCHAR AS term FROM query_table(table_name))
),
entries AS NOT MATERIALIZED (
    SELECT key, concept_id AS label, name, is_preferred, relation FROM names
    UNION ALL
    SELECT key, label, NULL, false, 'same' FROM trained_names
),
forms AS NOT MATERIALIZED (SELECT unnest([key, key || 's']) AS form FROM senses),
decided AS (SELECT key FROM reviews UNION SELECT key FROM review_history GROUP BY key, scope HAVING arg_max(decision, sequence) = 'flag'),
plain AS MATERIALIZED (FROM asked ANTI JOIN decided USING (key) WHERE replace(key, '.', '') NOT IN (FROM forms)),
exact_hits AS MATERIALIZED (FROM plain JOIN entries USING (key)),
worded AS MATERIALIZED (
    SELECT *, chr(2) || key || chr(3) AS marked, list_transform(regexp_extract_all(key, '[^ -]+'), lambda word: stem(word)) AS stems
    FROM plain ANTI JOIN exact_hits USING (term)
    WHERE regexp_full_match(key, '[a-z][a-z -]{4,}[a-z]') AND NOT regexp_matches(term, '[a-z][A-Z]')
        AND term NOT IN (SELECT term FROM (SELECT term, unnest(string_split(key, ' ')) AS form FROM plain) SEMI JOIN forms USING (form))
),
edited AS MATERIALIZED (
    -- A rewrite is looked up by its first four characters, then checked whole.
    SELECT term, stems, pattern, score, (marked[:place - 1] || replacement || marked[place + length(needle):])[2:-2] AS key
    FROM (SELECT *, unnest(range(1, 5)) AS size FROM (SELECT *, unnest(range(1, length(marked) + 1)) AS place FROM worded))
    JOIN (FROM rewrites WHERE unit = 'char' AND length(needle) > 1) ON left(needle, 4) = substr(marked, place, size)
    WHERE substr(marked, place, length(needle)) = needle
),
hits AS (
    SELECT *, 'exact' AS stage, 1.0::DOUBLE AS score, length(key) > 5 OR (is_preferred AND name[2:] = lower(name[2:])) AS is_safe FROM exact_hits
    UNION ALL BY NAME
    -- An edit counts if it changes only plurals, spellings or hyphens.
    SELECT *, 'edit' AS stage, stems = list_transform(regexp_extract_all(key, '[^ -]+'), lambda word: stem(word)) AS is_safe
    FROM edited JOIN entries USING (key)
),
chosen AS (
    SELECT term, label, stage, coalesce(name, key) AS matched_name, pattern, score FROM hits
    QUALIFY row_number() OVER (
        PARTITION BY term ORDER BY is_safe DESC NULLS LAST, relation DESC, name = trim(term) DESC NULLS LAST, score DESC, name, pattern
    ) = 1 AND is_safe AND relation = 'same' AND count(DISTINCT label) OVER (PARTITION BY term) = 1
    UNION ALL
    SELECT asked.term, concept_ids[1], 'reviewed', reviews.term, NULL, 1 FROM asked JOIN reviews USING (key)
    QUALIFY count(*) OVER (PARTITION BY asked.term) = 1 AND NOT is_narrowed(scope)
)
SELECT term, concept_id, name, stage, matched_name, pattern, score
FROM asked LEFT JOIN (FROM chosen JOIN concepts ON concept_id = split_part(label, chr(31), 1)) USING (term)
WHERE term IS NOT NULL
ORDER BY term;
COMMENT ON MACRO TABLE normalize_terms IS
    'One row for each distinct term in a column of a table: the concept that cterm query gives it, or none.';

CREATE OR REPLACE MACRO normalize_term(text) AS TABLE
WITH one_term AS (SELECT text AS written) FROM normalize_terms('one_term', written);
COMMENT ON MACRO TABLE normalize_term IS 'The concept that cterm query gives one term, or none.';

CREATE OR REPLACE MACRO hierarchy() AS TABLE
SELECT concept_id, parent_id, source FROM parents
UNION ALL
SELECT concept_id, parent_id, (SELECT min(source) FROM sources WHERE upper(source) = 'RXNORM')
FROM (SELECT concept_id, unnest(parent_ids) AS parent_id FROM drugs);
COMMENT ON MACRO TABLE hierarchy IS 'What lies directly under what: the is-a links, and each drug of RxNorm under its ingredients, combination, salts and brand.';

CREATE OR REPLACE MACRO ancestors(id) AS TABLE
WITH RECURSIVE walk (concept_id, distance) USING KEY (concept_id) AS (
    SELECT id::VARCHAR, 0
    UNION ALL (
        SELECT DISTINCT parent_id, distance + 1 FROM walk JOIN hierarchy() USING (concept_id)
        WHERE parent_id NOT IN (SELECT concept_id FROM recurring.walk)
    )
)
FROM walk WHERE distance > 0 ORDER BY distance, concept_id;
COMMENT ON MACRO TABLE ancestors IS 'The concepts above one, each with its shortest distance. Never the concept itself.';

CREATE OR REPLACE MACRO descendants(id) AS TABLE
WITH RECURSIVE walk (concept_id, distance) USING KEY (concept_id) AS (
    SELECT id::VARCHAR, 0
    UNION ALL (
        SELECT DISTINCT link.concept_id, distance + 1 FROM walk JOIN hierarchy() AS link ON parent_id = walk.concept_id
        WHERE link.concept_id NOT IN (SELECT concept_id FROM recurring.walk)
    )
)
FROM walk WHERE distance > 0 ORDER BY distance, concept_id;
COMMENT ON MACRO TABLE descendants IS 'The concepts under one, each with its shortest distance. Never the concept itself.';
