-- List the ways to read a coordinated term as parts: each part may borrow the first part's opening words
-- and the last part's closing words. Reads wholes, names, concepts, senses. Writes nothing.
WITH split AS MATERIALIZED (
    SELECT term_id, list_transform(
        regexp_split_to_array(key, ',? (?:and ?/ ?or|and|or|&|\+|plus|as well as) |, | ?/ ?| ?; ?'),
        lambda part: string_split(trim(part, ' -'), ' ')
    ) AS parts,
    -- The items of a mere list share no words.
    if(contains(key, ';') OR NOT regexp_matches(key, ' (and|or|and/or|&|\+|plus|as well as) |/'), 1, 5) AS reach,
    reach = 1 AND NOT contains(key, ';') AS by_commas
    FROM (SELECT term_id, regexp_replace(fold(term), '^(both|either) |[;, ]+$', '', 'g') AS key FROM wholes)
    WHERE regexp_matches(key, ' (and|or|and/or|&|\+|plus|as well as) |\pL\pL ?/ ?\pL\pL|\pL ?; ?\pL|\pL, \pL')
),
-- Most commas only turn a name round. A list has a short form, or the name of one of the $listed types, or three names.
items AS MATERIALIZED (SELECT term_id, array_to_string(unnest(parts), ' ') AS key FROM split WHERE by_commas),
lists AS (
    SELECT term_id FROM items SEMI JOIN senses USING (key)
    UNION ALL
    SELECT term_id FROM items JOIN names USING (key) JOIN concepts USING (concept_id)
    GROUP BY term_id HAVING bool_or(semantic_types = [] OR list_has_any(semantic_types, $listed)) OR count(DISTINCT key) > 2
),
ways AS (
    SELECT *, unnest(range(least(len(parts[-1]), reach))) AS closing
    FROM (SELECT *, unnest(range(least(len(parts[1]), reach))) AS opening FROM split
        WHERE len(parts) BETWEEN 2 AND 6 AND (NOT by_commas OR term_id IN (FROM lists)))
)
SELECT
    term_id AS whole_id, opening, closing, place,
    array_to_string(list_concat(
        if(place > 1, parts[1][:opening], []),
        parts[place],
        if(place < len(parts), parts[-1][len(parts[-1]) - closing + 1:], [])
    ), ' ') AS term
FROM (SELECT *, generate_subscripts(parts, 1) AS place FROM ways);
