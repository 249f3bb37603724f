-- Read a reviewer's cells as decisions, and list the rows that cannot be read.
-- Reads cells, concepts, retired_ids, codes, names. Writes the temporary tables filled, meanings, decided.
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
    row, term, key, said, said_relation, typed, suggested_relation, reviewer, decided_at,
    nullif(trim(comment), '') AS comment,
    regexp_extract_all(CASE
        WHEN said = 'accept' THEN suggested_codes
        WHEN said LIKE 'candidate _' THEN regexp_extract(
            [candidate_2, candidate_3, candidate_4, candidate_5][try_cast(said[-1] AS INTEGER) - 1], '\[([^\[]*)\]$', 1
        )
        WHEN said IS DISTINCT FROM 'none' THEN codes
    END, '[^| ]+:[^| ]+') AS shown_codes,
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
found AS MATERIALIZED (
    SELECT id, concept_id, 1 AS rank, NULL AS code FROM ids JOIN concepts ON concept_id = id
    UNION ALL
    SELECT id, concept_id, 2, NULL FROM ids JOIN retired_ids ON retired_id = id WHERE concept_id IS NOT NULL
    UNION ALL
    SELECT id, concept_id, 3, NULL FROM ids JOIN concepts ON upper(concept_id) = upper(id)
    UNION ALL
    SELECT id, concept_id, 4, source || ':' || code FROM ids JOIN codes ON upper(source || ':' || code) = upper(id)
    UNION ALL
    SELECT id, concept_id, 5, source || ':' || code FROM ids JOIN codes ON upper(code) = upper(id)
),
-- Of the concepts that point to one code, it means those that its source names.
readings AS (
    SELECT *, coalesce((concept_id, code) IN (
        SELECT (concept_id, source || ':' || code) FROM names SEMI JOIN (FROM found WHERE rank > 3) USING (concept_id)
    ), false) AS is_titled
    FROM found
)
SELECT id, list(DISTINCT concept_id ORDER BY concept_id) AS concept_ids, min(code) AS code
FROM (
    FROM (FROM readings QUALIFY rank = min(rank) OVER (PARTITION BY id))
    QUALIFY is_titled = max(is_titled) OVER (PARTITION BY id)
)
GROUP BY id;

CREATE OR REPLACE TEMP TABLE decided AS
WITH parts AS (
    SELECT row, concept_ids[1] AS concept_id, min(place) AS place, list(code) AS codes
    FROM (SELECT row, unnest(ids) AS id, generate_subscripts(ids, 1) AS place FROM filled)
    JOIN meanings USING (id)
    GROUP BY ALL
),
resolved AS (
    SELECT row, list(concept_id ORDER BY place) AS concept_ids, flatten(list(codes ORDER BY place)) AS codes FROM parts GROUP BY row
)
SELECT
    row, term, key, decision, reviewer, decided_at, comment,
    coalesce(nullif(list_filter(codes, lambda code: code IS NOT NULL), []), shown_codes, []) AS codes,
    coalesce(concept_ids, []) AS concept_ids,
    CASE
        WHEN decision = 'none' THEN NULL
        WHEN said_relation IS NOT NULL THEN said_relation
        WHEN decision = 'accept' AND suggested_relation IN ('broader', 'narrower', 'related') THEN suggested_relation
        ELSE 'same'
    END AS relation
FROM filled LEFT JOIN resolved USING (row);

WITH faults AS (
    SELECT row, 1 AS rank, CASE
        WHEN coalesce(key, '') = '' THEN 'the term is empty. Restore it, or clear the row.'
        WHEN NOT regexp_full_match(said, 'accept|another|none|candidate [2-5]')
            THEN format('"{}" is not a decision. Choose accept, candidate 2 to 5, another or none.', said[:60])
        WHEN said_relation NOT IN ('same', 'broader', 'narrower', 'related')
            THEN format('"{}" is not a relation. Choose same, broader, narrower or related.', said_relation[:60])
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
            THEN format('the vocabulary has no concept or code "{}". Look one up with cterm search.', id[:60])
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
