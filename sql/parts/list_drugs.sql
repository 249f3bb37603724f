-- List RxNorm's concepts with their ingredients, alone or inside UMLS or OMOP, and the names of its ingredients and brands.
-- Reads names, properties, relations, concepts. Writes drugs, listed_cores.
CREATE TEMP TABLE drug_kinds AS
SELECT concept_id, kind, name
FROM (
    SELECT concept_id, term_type AS kind, name FROM names WHERE upper(source) = 'RXNORM'
    UNION ALL
    SELECT concept_id, MAP {
        'Ingredient': 'IN', 'Precise Ingredient': 'PIN', 'Multiple Ingredients': 'MIN', 'Brand Name': 'BN',
        'Clinical Drug Comp': 'SCDC', 'Clinical Drug Form': 'SCDF', 'Branded Drug Form': 'SBDF',
        'Clinical Drug': 'SCD', 'Quant Clinical Drug': 'SCD', 'Branded Drug': 'SBD', 'Quant Branded Drug': 'SBD',
        'Branded Drug Comp': 'SBDC', 'Clinical Pack': 'GPCK', 'Branded Pack': 'BPCK'
    }[value], name
    FROM properties JOIN concepts USING (concept_id) WHERE property = 'class' AND upper(source) = 'RXNORM'
)
WHERE kind IN ('IN', 'PIN', 'MIN', 'BN', 'SCDC', 'SCDF', 'SBDC', 'SBDF', 'SCD', 'SBD', 'GPCK', 'BPCK')
    AND EXISTS (FROM relations WHERE relation = 'has_ingredient')
QUALIFY row_number() OVER (PARTITION BY concept_id ORDER BY kind <> 'IN', kind, name) = 1;

INSERT INTO drugs BY NAME
WITH RECURSIVE links AS MATERIALIZED (
    SELECT concept_id, other_id FROM relations JOIN drug_kinds USING (concept_id)
    WHERE kind <> 'IN'
        AND relation IN ('form_of', 'has_part', 'consists_of', 'tradename_of', 'contains', 'has_ingredient')
        -- A branded product "has" its brand as an ingredient, and the brand may stand for other ingredients too.
        AND NOT (relation = 'has_ingredient' AND kind LIKE 'SBD%')
),
reached AS (
    SELECT concept_id, concept_id AS other_id FROM drug_kinds
    UNION
    SELECT reached.concept_id, links.other_id FROM reached JOIN links ON links.concept_id = reached.other_id
),
made_of AS (
    SELECT reached.concept_id, list_sort(list(other_id)) AS ingredient_ids, list_sort(list(name)) AS ingredients
    FROM reached JOIN drug_kinds ON drug_kinds.concept_id = other_id WHERE kind = 'IN' GROUP BY ALL
)
SELECT *, array_to_string(ingredient_ids, '|') AS ingredient_key
FROM drug_kinds JOIN made_of USING (concept_id)
ORDER BY ingredient_key, concept_id;

CREATE OR REPLACE TEMP TABLE listed_cores AS
SELECT concept_id AS target, names.name AS label FROM names JOIN drugs USING (concept_id)
WHERE kind IN ('IN', 'PIN', 'BN') AND is_exact AND (upper(source) = 'RXNORM' OR length(key) > 5)
UNION
-- OMOP keeps no brand as a concept, but its products name theirs.
SELECT min(concept_id), regexp_extract(name, '\[(.+)\]$', 1) AS brand FROM drugs
WHERE kind = 'SBD' AND lower(brand) NOT IN (SELECT lower(name) FROM drugs WHERE kind = 'BN') AND brand <> ''
GROUP BY brand, ingredient_key;

INSERT INTO listed_cores
SELECT min(concept_id), '~' || synonym
FROM (SELECT synonym, unnest(keys) AS key FROM read_parquet($starter) WHERE $borrow AND EXISTS (FROM drugs))
JOIN (SELECT concept_id, list_transform(ingredients, lambda name: lower(name)) AS parts FROM drugs WHERE kind IN ('IN', 'MIN'))
    ON list_sort(parts) = list_sort(string_split(key, ' and '))
WHERE fold(synonym) NOT IN (SELECT fold(label) FROM listed_cores)
GROUP BY synonym HAVING min(concept_id) = max(concept_id);
