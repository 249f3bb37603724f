-- For each term, find the allowed concept that gathers most of its candidates' shares, each times $decay a level, if that is not
-- the best candidate itself. Reads shares, parents, concepts, terms, allowed. Writes nothing.
WITH first_up AS MATERIALIZED (SELECT DISTINCT concept_id AS label, parent_id FROM parents SEMI JOIN shares ON label = concept_id),
second_up AS MATERIALIZED (SELECT DISTINCT label, parents.parent_id FROM first_up JOIN parents ON concept_id = first_up.parent_id),
above AS (
    SELECT label, ancestor_id, min(distance) AS distance
    FROM (
        SELECT label, label AS ancestor_id, 0 AS distance FROM shares
        UNION ALL SELECT *, 1 FROM first_up
        UNION ALL SELECT *, 2 FROM second_up
        UNION ALL SELECT label, parents.parent_id, 3 FROM second_up JOIN parents ON concept_id = second_up.parent_id
    )
    GROUP BY ALL
),
chosen AS MATERIALIZED (
    SELECT term_id, best, ancestor_id AS label, round(sum(share), 9) AS share, count(*) AS kinds
    FROM shares JOIN above USING (label)
    GROUP BY term_id, best, ancestor_id
    QUALIFY row_number() OVER (PARTITION BY term_id ORDER BY round(ln(sum(shares.share * $decay ** distance) + 1e-30), 6) DESC, ancestor_id) = 1
)
SELECT term_id, label, share, kinds, name, semantic_types
FROM chosen JOIN concepts ON concept_id = label JOIN terms USING (term_id)
WHERE label <> best AND kinds > 1 AND (types IS NULL OR list_has_any(types, semantic_types)) AND (NOT $is_bounded OR label IN (FROM allowed));
