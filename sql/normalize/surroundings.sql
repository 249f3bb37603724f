-- Reduce each mention's context to its heading, nearby stems and the vocabulary's keys in its passage.
-- Reads windows, passages, names. Writes nothing.
WITH split AS MATERIALIZED (
    SELECT passage_id, fold(passage) AS text, regexp_extract_all(text, '[\pL\d]+(?:[-''][\pL\d]+)*') AS words FROM passages
),
grams AS MATERIALIZED (
    SELECT passage_id, unnest(ngrams(words)) AS key FROM split
    UNION
    -- A name before a bracket may have signs of its own, as a chemical's does.
    SELECT passage_id, unnest(ngrams(words))
    FROM (SELECT passage_id, string_split(unnest(regexp_extract_all(text, '((?:[^ ]+ ){0,2}[^ ]+) \(', 1)), ' ') AS words FROM split)
),
found AS (
    SELECT passage_id, list_sort(list(key)) AS keys
    FROM (SELECT DISTINCT passage_id, key FROM names JOIN grams USING (key) WHERE length(key) > 4)
    GROUP BY passage_id
)
SELECT
    term_id, fold(heading) AS heading,
    list_sort(list_distinct(stems(fold(concat_ws(' ', heading, before, after))))) AS nearby,
    -- The mention itself, and any part of it, says nothing new.
    list_filter(coalesce(keys, []), lambda key: NOT contains(own, key)) AS named,
    list_sort(list_transform(
        list_filter(coalesce(keys, []), lambda key: NOT contains(own, key) AND (contains(text, key || ' (' || own) OR contains(text, own || ' (' || key))),
        lambda key: {longest: -length(key), key: key}
    ))[1].key AS beside
FROM (SELECT *, fold(term) AS own FROM windows)
JOIN split USING (passage_id)
LEFT JOIN found USING (passage_id);
