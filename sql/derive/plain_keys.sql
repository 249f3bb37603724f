-- List the keys numbered $part of $parts whose answer needs no context: each is a synonym of one concept, and no short form,
-- drug, mention or reviewed term. Reads names, concepts, senses, trained_names, reviews, drugs. Writes nothing.
WITH single AS (
    SELECT key, min(concept_id) AS concept_id, bool_or(is_preferred) AS is_preferred,
        string_agg(name, chr(31)) AS spellings
    FROM names WHERE hash(key) % $parts = $part AND length(key) > 5
    GROUP BY key HAVING min(concept_id) = max(concept_id) AND bool_or(is_exact)
        AND min(term_type) IS DISTINCT FROM 'EXT'  -- ICD-10-CM's seventh characters: many, long and seldom asked for
)
SELECT key, concept_id, spellings, is_preferred, name, synonyms, semantic_types[1] AS semantic_type, coalesce(mentions, 0) AS mentions
FROM single JOIN concepts USING (concept_id)
LEFT JOIN (SELECT label AS concept_id, sum(mentions)::BIGINT AS mentions FROM trained_names GROUP BY label) USING (concept_id)
WHERE key NOT IN (SELECT key FROM trained_names UNION ALL SELECT key FROM reviews)
    AND concept_id NOT IN (SELECT concept_id FROM drugs)
    AND regexp_matches(key, ' |^[a-z]+$')
    AND replace(key, '.', '') NOT IN (SELECT unnest([key, key || 's']) FROM senses);
