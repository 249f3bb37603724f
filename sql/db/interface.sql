-- Store the macros with which a plain DuckDB client normalizes terms by the exact and edit stages, and walks the hierarchy.
-- Reads nothing. Writes macros.
CREATE OR REPLACE MACRO normalize_terms(table_name, term_column) AS TABLE
WITH asked AS MATERIALIZED (
    SELECT term, fold(term) AS key FROM (SELECT DISTINCT term_column::VARCHAR AS term FROM query_table(table_name))
),
attempts AS MATERIALIZED (
    SELECT term, key, 1 AS attempt FROM asked WHERE key <> ''
    UNION ALL
    SELECT term, loosen(key), 2 FROM asked WHERE loosen(key) <> key
),
entries AS NOT MATERIALIZED (
    SELECT key, concept_id AS label, name, is_preferred, 0 AS mentions FROM names
    UNION ALL
    SELECT key, label, NULL, false, mentions FROM trained_names
),
exact_hits AS MATERIALIZED (FROM attempts JOIN entries USING (key)),
places AS (
    SELECT term, attempt, marked, letters, unnest(range(1, length(marked) + 1)) AS place
    FROM (SELECT *, chr(2) || key || chr(3) AS marked, character_checksum(key) AS letters FROM attempts ANTI JOIN exact_hits USING (term))
),
edited AS (
    -- A rewrite is looked up by its first four characters, then checked whole.
    SELECT term, attempt, pattern, score, (marked[:place - 1] || replacement || marked[place + length(needle):])[2:-2] AS key
    FROM (SELECT *, unnest(range(5)) AS size FROM places)
    JOIN rewrites ON left(needle, 4) = substr(marked, place, size)
    WHERE substr(marked, place, length(needle)) = needle AND (needle <> '' OR place > 1)
        AND letters + change IN (SELECT letter_sums.letters FROM letter_sums)
),
hits AS (
    SELECT *, 'exact' AS stage, 1.0::DOUBLE AS score, mentions AS votes FROM exact_hits
    UNION ALL BY NAME
    SELECT *, 'edit' AS stage, 0 AS votes FROM edited JOIN entries USING (key) WHERE label <> ''
),
found AS MATERIALIZED (
    SELECT
        term, key, label, stage, max(votes) AS votes, max(score) AS score, bool_or(is_preferred) AS is_preferred,
        coalesce(bool_or(hits.name = trim(term)), false) AND length(fold(term)) <= 4 AS has_same_case,
        coalesce(min(hits.name) FILTER (hits.name = trim(term)), min(hits.name), key) AS matched_name,
        first(pattern ORDER BY score DESC, pattern) AS pattern,
        any_value(concepts.name) AS name, coalesce(any_value(semantic_types), []) AS semantic_types
    FROM (FROM hits QUALIFY attempt = min(attempt) OVER (PARTITION BY term)) AS hits
    LEFT JOIN concepts ON concept_id = split_part(label, chr(31), 1)
    GROUP BY term, key, label, stage
),
ruled AS (
    SELECT term, first(choose ORDER BY support DESC, len(among) DESC, among, choose) AS choose
    FROM (SELECT term, flatten(list(semantic_types)) AS shown FROM found GROUP BY term)
    JOIN type_rules ON list_has_all(shown, among)
    GROUP BY term
),
chosen AS (
    FROM found LEFT JOIN ruled USING (term)
    QUALIFY row_number() OVER (
        PARTITION BY term
        ORDER BY votes DESC, coalesce(list_contains(semantic_types, choose), false) DESC, has_same_case DESC,
            score DESC, is_preferred DESC, label, key
    ) = 1
)
SELECT term, nullif(split_part(label, chr(31), 1), '') AS concept_id, name, stage, matched_name, pattern, score
FROM asked LEFT JOIN chosen USING (term)
WHERE term IS NOT NULL
ORDER BY term;
COMMENT ON MACRO TABLE normalize_terms IS
    'One row for each distinct term in a column of a table, as cterm query --stages exact,edit answers it.';

CREATE OR REPLACE MACRO normalize_term(text) AS TABLE
WITH one_term AS (SELECT text AS written) FROM normalize_terms('one_term', written);
COMMENT ON MACRO TABLE normalize_term IS 'The answer for one term, as cterm query --stages exact,edit gives it.';

CREATE OR REPLACE MACRO ancestors(id) AS TABLE
WITH RECURSIVE walk (concept_id, distance) USING KEY (concept_id) AS (
    SELECT id::VARCHAR, 0
    UNION ALL (
        SELECT DISTINCT parent_id, distance + 1 FROM walk JOIN parents USING (concept_id)
        WHERE parent_id NOT IN (SELECT concept_id FROM recurring.walk)
    )
)
FROM walk WHERE distance > 0 ORDER BY distance, concept_id;
COMMENT ON MACRO TABLE ancestors IS 'The concepts above one, each with its shortest distance. Never the concept itself.';

CREATE OR REPLACE MACRO descendants(id) AS TABLE
WITH RECURSIVE walk (concept_id, distance) USING KEY (concept_id) AS (
    SELECT id::VARCHAR, 0
    UNION ALL (
        SELECT DISTINCT parents.concept_id, distance + 1 FROM walk JOIN parents ON parent_id = walk.concept_id
        WHERE parents.concept_id NOT IN (SELECT concept_id FROM recurring.walk)
    )
)
FROM walk WHERE distance > 0 ORDER BY distance, concept_id;
COMMENT ON MACRO TABLE descendants IS 'The concepts under one, each with its shortest distance. Never the concept itself.';
