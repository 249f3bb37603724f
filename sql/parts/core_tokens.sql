-- Split the cores into tokens, as `lexicon.tokens` splits a term.
-- Reads listed_cores. Writes nothing.
SELECT target, label, list_transform(
    regexp_extract_all(replace(fold(label), '''s', ''), '\d*\.\d+|\d+|[a-z]+|[%#?]'),
    lambda word: if(strlen(word) < 4, word, stem(word))
) AS tokens
FROM listed_cores;
