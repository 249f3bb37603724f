-- Read a reviewer's cells as decisions, and list the rows that cannot be read.
-- Reads cells, concepts, retired_ids, codes. Writes the temporary tables filled, meanings, decided.
CREATE OR REPLACE TEMP TABLE filled AS
WITH tidy AS (
    SELECT
        *,
        fold(term) AS key,
        nullif(replace(fold(decision), '_', ' '), '') AS said,
        nullif(fold(relation), '') AS said_relation,
        nullif(regexp_replace(concept_id, '^[\s\p{Z}]+|[\s\p{Z}]+$', '', 'g'), '') AS typed
    FROM cells
)
SELECT
    row, term, key, said, said_relation, typed, suggested_relation,
    CASE WHEN said IN ('accept', 'none') THEN said ELSE 'another' END AS decision,
    CASE coalesce(said, 'another')
        WHEN 'accept' THEN suggested_id
        WHEN 'another' THEN typed
        WHEN 'candidate 2' THEN split_part(candidate_2, ' | ', 1)
        WHEN 'candidate 3' THEN split_part(candidate_3, ' | ', 1)
        WHEN 'candidate 4' THEN split_part(candidate_4, ' | ', 1)
        WHEN 'candidate 5' THEN split_part(candidate_5, ' | ', 1)
    END.split('|').list_transform(lambda id: trim(id)).list_filter(lambda id: id <> '') AS ids
FROM tidy
WHERE coalesce(said, typed, said_relation) IS NOT NULL;

-- An id means itself, else what it was merged into, else itself in another case, else the concepts with that code.
CREATE OR REPLACE TEMP TABLE meanings AS
WITH ids AS (SELECT DISTINCT unnest(ids) AS id FROM filled),
readings AS (
    SELECT id, concept_id, 1 AS rank FROM ids JOIN concepts ON concept_id = id
    UNION ALL
    SELECT id, concept_id, 2 FROM ids JOIN retired_ids ON retired_id = id WHERE concept_id IS NOT NULL
    UNION ALL
    SELECT id, concept_id, 3 FROM ids JOIN concepts ON upper(concept_id) = upper(id)
    UNION ALL
    SELECT id, concept_id, 4 FROM ids JOIN codes ON upper(source || ':' || code) = upper(id)
    UNION ALL
    SELECT id, concept_id, 5 FROM ids JOIN codes ON upper(code) = upper(id)
)
SELECT id, list(DISTINCT concept_id ORDER BY concept_id) AS concept_ids
FROM (FROM readings QUALIFY rank = min(rank) OVER (PARTITION BY id))
GROUP BY id;

CREATE OR REPLACE TEMP TABLE decided AS
WITH parts AS (
    SELECT row, concept_ids[1] AS concept_id, min(place) AS place
    FROM (SELECT row, unnest(ids) AS id, generate_subscripts(ids, 1) AS place FROM filled)
    JOIN meanings USING (id)
    GROUP BY ALL
),
resolved AS (SELECT row, list(concept_id ORDER BY place) AS concept_ids FROM parts GROUP BY row)
SELECT
    row, term, key, decision,
    coalesce(concept_ids, []) AS concept_ids,
    CASE
        WHEN decision = 'none' THEN NULL
        WHEN said_relation IS NOT NULL THEN said_relation
        WHEN decision = 'accept' AND suggested_relation = 'broader' THEN 'broader'
        ELSE 'same'
    END AS relation
FROM filled LEFT JOIN resolved USING (row);

WITH faults AS (
    SELECT row, 1 AS rank, CASE
        WHEN coalesce(key, '') = '' THEN 'the term is empty. Restore it, or clear the row.'
        WHEN NOT regexp_full_match(said, 'accept|another|none|candidate [2-5]')
            THEN format('"{}" is not a decision. Choose accept, candidate 2 to 5, another or none.', said[:60])
        WHEN said_relation NOT IN ('same', 'broader')
            THEN format('"{}" is not a relation. Choose same or broader.', said_relation[:60])
        WHEN said IS NULL AND typed IS NULL THEN 'there is a relation but no decision. Choose one.'
        WHEN said <> 'another' AND typed IS NOT NULL AND [typed] IS DISTINCT FROM ids
            THEN format('the decision is {}, but concept_id holds "{}". Choose another, or clear it.', said, typed[:60])
        WHEN decision = 'none' OR len(ids) > 0 THEN NULL
        WHEN coalesce(said, 'another') = 'another' THEN 'concept_id is empty. Type the id or code of the concept.'
        ELSE format('the decision is {}, but the row has no such concept. Choose another or none.', said)
    END AS fault
    FROM filled
    UNION ALL
    SELECT row, 2, CASE
        WHEN concept_ids IS NULL
            THEN format('the vocabulary has no concept or code "{}". Look one up with cterm query.', id[:60])
        WHEN len(concept_ids) > 1
            THEN format('several concepts have the code "{}". Type one of: {}.', id, array_to_string(concept_ids[:10], ', '))
    END
    FROM (SELECT row, unnest(ids) AS id FROM filled) LEFT JOIN meanings USING (id)
    UNION ALL
    SELECT row, 3, format('row {} decides the same term differently. Keep one.', first(row) OVER same)
    FROM decided
    WINDOW same AS (PARTITION BY key ORDER BY row)
    QUALIFY (concept_ids, relation) IS DISTINCT FROM first((concept_ids, relation)) OVER same
)
SELECT row, first(fault ORDER BY rank, fault) FROM faults WHERE fault IS NOT NULL GROUP BY row ORDER BY row;
