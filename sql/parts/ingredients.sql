-- Give the ingredients of the answers that are drugs, as attributes.
-- Reads answered, drugs. Writes nothing.
SELECT concept_id, [
    {key: 'ingredients', value: array_to_string(ingredients, '|')}, {key: 'ingredient_ids', value: ingredient_key}
] AS made_of
FROM drugs SEMI JOIN answered USING (concept_id);
