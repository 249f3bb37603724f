-- Offer the names and synonyms of a table, and stage its types and parents. An id's first row has its preferred name.
-- Reads table_rows. Writes offered, staged_types, staged_links.
CREATE OR REPLACE TEMP MACRO tidy(text) AS regexp_replace(text, '^[\pZ\pC]+|[\pZ\pC]+$', '', 'g');
CREATE OR REPLACE TEMP MACRO parts(text, separator) AS
    list_filter(list_transform(string_split(text, separator), lambda part: tidy(part)), lambda part: part <> '');

CREATE OR REPLACE TEMP VIEW offered AS
SELECT
    nullif(tidy(id), '') AS concept_id,
    concept_id AS code,
    $source AS source,
    -(place::INTEGER) AS rank,
    * EXCLUDE (id, place)
FROM (
    SELECT id, place, tidy(name) AS name, 'PT' AS term_type, true AS is_preferred FROM table_rows
    UNION ALL
    SELECT id, place, unnest(parts(synonyms, $separator)), 'SY', false FROM table_rows
);

INSERT INTO staged_types
SELECT current_input(), tidy(id), if(regexp_full_match(label, 't\d{3}'), upper(label), label), NULL
FROM (SELECT id, unnest(parts(types, $separator)) AS label FROM table_rows);

INSERT INTO staged_links
SELECT current_input(), tidy(id), 'isa', unnest(parts(parents, $separator)), $source FROM table_rows;
