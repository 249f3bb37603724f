-- Describe the concepts that an export names: the source whose code the id is, and the preferred name's.
-- Reads exported, concepts, codes, names. Writes nothing.
WITH issuers AS (
    SELECT concept_id, min(source) AS id_source
    FROM codes SEMI JOIN exported USING (concept_id)
    WHERE code = concept_id
    GROUP BY concept_id
),
namers AS (
    SELECT concept_id, min(source) AS name_source
    FROM names SEMI JOIN exported USING (concept_id)
    WHERE is_preferred
    GROUP BY concept_id
)
SELECT concept_id, name, id_source, name_source
FROM concepts SEMI JOIN exported USING (concept_id)
LEFT JOIN issuers USING (concept_id)
LEFT JOIN namers USING (concept_id)
ORDER BY concept_id;
