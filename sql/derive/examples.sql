-- Label the mentions with concept ids, and add the reviewed terms that mean just their concept, or none, in every row.
-- Reads mentions, resolved, reviews. Writes examples, trained_names, concepts.
CREATE OR REPLACE TEMP TABLE examples AS
WITH labels AS (
    SELECT corpus, position, list(concept_id ORDER BY place) AS ids
    FROM (
        SELECT corpus, position, concept_id, min(place) AS place
        FROM (SELECT *, unnest(gold_ids) AS gold_id, generate_subscripts(gold_ids, 1) AS place FROM mentions)
        JOIN resolved USING (gold_id)
        GROUP BY ALL
    )
    GROUP BY ALL
),
labelled AS (
    SELECT mentions.*, coalesce(ids, []) AS gold FROM mentions LEFT JOIN labels USING (corpus, position)
    UNION ALL BY NAME
    SELECT '' AS corpus, row_number() OVER (ORDER BY key, scope) AS position, position AS document, term, concept_ids AS gold
    FROM reviews
    WHERE NOT is_narrowed(scope) AND coalesce(relation, 'same') = 'same'
        AND (concept_ids = [] OR concept_ids[1] IN (SELECT concept_id FROM concepts))
)
SELECT
    row_number() OVER (ORDER BY corpus, position) AS term_id,
    dense_rank() OVER (ORDER BY corpus, document) AS cv_split,
    fold(term) AS key,
    -- The ids of a label keep the order of its first mention.
    first(array_to_string(gold, chr(31))) OVER (PARTITION BY list_sort(gold) ORDER BY corpus, position) AS label,
    * EXCLUDE (corpus, position, document, gold_ids)
FROM labelled
WHERE key <> '';

-- In cross-validation, a mention cannot see the labels of its own document.
CREATE OR REPLACE TEMP TABLE hidden AS
SELECT cv_split, key, label, count(*) AS mentions FROM examples GROUP BY ALL;

INSERT INTO trained_names BY NAME
SELECT key, label, sum(mentions) AS mentions FROM hidden GROUP BY ALL ORDER BY key, label;

INSERT INTO concepts BY NAME
SELECT concept_id, term AS name, [] AS semantic_types, [] AS semantic_groups, 'training' AS origin, 1 AS synonyms
FROM (SELECT unnest(gold) AS concept_id, len(gold) AS parts, term FROM examples) ANTI JOIN concepts USING (concept_id)
GROUP BY concept_id, term
QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY min(parts), count(*) DESC, term) = 1
ORDER BY concept_id;

FROM examples ORDER BY term_id;
