-- List the codes of the concepts that have $code of $source. Two codes are equivalent when both sources name the one concept;
-- a cross-reference is only related. Reads codes, names. Writes nothing.
WITH owners AS MATERIALIZED (SELECT concept_id FROM codes WHERE source = $source AND code = $code UNION SELECT $id),
coded AS MATERIALIZED (
    SELECT concept_id, source, code, (concept_id, source, code) IN (
        SELECT (concept_id, source, code) FROM names SEMI JOIN owners USING (concept_id)
    ) AS is_named
    FROM codes SEMI JOIN owners USING (concept_id)
    UNION ALL
    SELECT concept_id, 'cterm', concept_id, true FROM owners
)
SELECT source, code, min(if(
    is_named AND concept_id IN (SELECT concept_id FROM coded WHERE source = $source AND code = $code AND is_named), 'equivalent', 'relatedto'
)) AS equivalence
FROM coded GROUP BY source, code ORDER BY equivalence, source, code;
