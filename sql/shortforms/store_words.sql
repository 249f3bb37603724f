-- Store the whole words and the short phrases of the vocabulary and the default inventory.
-- Reads names, concepts, default_senses. Writes whole_words, phrases.
INSERT INTO whole_words
SELECT DISTINCT word
FROM (
    -- A name in capitals, or a short form, does not show that its letters make a word.
    SELECT unnest(string_split(name, ' ')) AS word FROM names WHERE NOT is_abbreviation AND contains(name, ' ')
    UNION ALL
    SELECT name FROM concepts
    UNION ALL
    SELECT unnest(regexp_extract_all(long_form || ' ' || coalesce(lay_term, ''), '\pL+')) FROM default_senses
) AS written (spelling),
LATERAL (SELECT lower(spelling) AS word)
WHERE regexp_full_match(spelling, '[A-Z]?[a-z]{3,20}|[a-z]{2}')
ORDER BY word;

INSERT INTO phrases
SELECT regexp_replace(phrase, '([a-z]{3})[a-z]*', '\1', 'g') AS skeleton, phrase
FROM (SELECT lower(name) AS phrase FROM concepts UNION SELECT lower(long_form) FROM default_senses)
WHERE regexp_full_match(phrase, '[a-z]{3,}( [a-z]{3,}){1,2}')
ORDER BY ALL;
