-- Name the words that each chosen candidate leaves over: those of the `unmatched_word_mask` bits or, without them,
-- those outside the subconcepts that the evidence quotes. Reads chosen, readings. Writes nothing.
SELECT term_id, list_filter(
    content_words(loose),
    lambda word, place: coalesce((unmatched_word_mask >> least(place, 50)) & 1 = 1, NOT list_contains(split_words(regexp_extract(evidence, '"(.*)"', 1)), word))
) AS unmatched_words
FROM chosen JOIN readings USING (term_id, reading_id);
