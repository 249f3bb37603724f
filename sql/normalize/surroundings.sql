-- Reduce each mention's context to its heading, nearby stems and the vocabulary's keys in its passage.
-- Reads windows, passages, names. Writes nothing.
WITH split AS MATERIALIZED (
    SELECT passage_id, regexp_extract_all(fold(passage), '[\pL\d]+(?:[-''][\pL\d]+)*') AS words FROM passages
),
grams AS MATERIALIZED (SELECT DISTINCT passage_id, unnest(ngrams(words)) AS key FROM split),
found AS (
    SELECT passage_id, list_sort(list(key)) AS keys
    FROM (SELECT DISTINCT passage_id, key FROM names JOIN grams USING (key) WHERE length(key) > 4)
    GROUP BY passage_id
)
SELECT
    term_id, fold(heading) AS heading,
    list_sort(list_distinct(stems(fold(concat_ws(' ', heading, before, after))))) AS nearby,
    -- The mention itself, and any part of it, says nothing new.
    list_filter(coalesce(keys, []), lambda key: NOT contains(own, key)) AS named
FROM (SELECT *, fold(term) AS own FROM windows) LEFT JOIN found USING (passage_id);
