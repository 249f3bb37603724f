-- Find the $most concepts with a name in which each of $words starts a word: the term itself first, then short and
-- preferred names of concepts with many. Reads names, concepts, allowed. Writes nothing.
CREATE TEMP TABLE IF NOT EXISTS allowed (concept_id VARCHAR);

WITH named AS MATERIALIZED (
    SELECT
        concept_id, name AS matched_name,
        length(key) - 100 * (key = $key)::INTEGER - 6 * starts_with(key, $key)::INTEGER - 6 * is_preferred::INTEGER
        + 15 * (NOT is_exact)::INTEGER + 10 * (key <> $key AND NOT contains(key, ' ') AND NOT is_preferred)::INTEGER AS cost
    FROM (FROM names WHERE contains(key, $longest) AND (NOT $is_bounded OR concept_id IN (FROM allowed)))
    WHERE list_bool_and(list_transform($words, lambda word: contains(key, word)))
        AND list_bool_and(list_transform(
            $words, lambda word: contains(' ' || translate(key, '-/(,[', '     '), ' ' || word)
        ))
        AND ($types IS NULL OR concept_id IN (SELECT concept_id FROM concepts WHERE list_has_any(semantic_types, $types::VARCHAR[])))
    ORDER BY cost, key, concept_id, name LIMIT 40 * $most + 400
)
SELECT concept_id, name, semantic_types, matched_name
FROM (FROM named QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY cost, matched_name) = 1)
JOIN concepts USING (concept_id)
ORDER BY cost - 4 * ln(coalesce(synonyms, 1) + 1), name, concept_id
LIMIT $most;
