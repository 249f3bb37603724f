-- List the edit patterns that pass the filters, the best supported first, with their examples. Without $variants, each rule once.
-- Reads edit_patterns, pattern_examples, semantic_types, names, concepts. Writes nothing.
WITH spelled AS (
    SELECT
        *,
        if(unit = 'word', ' ', '') AS gap,
        concat_ws(gap, nullif(left_context, ''), nullif(old_text, ''), nullif(right_context, '')) AS was,
        concat_ws(gap, nullif(left_context, ''), nullif(new_text, ''), nullif(right_context, '')) AS now,
        if(at_begin, '^', '') || was || if(at_end, '$', '') AS before,
        if(at_begin, '^', '') || now || if(at_end, '$', '') AS after
    FROM edit_patterns
),
passed AS MATERIALIZED (
    SELECT
        *,
        row_number() OVER (ORDER BY positives DESC, score DESC, pattern, unit, origin, semantic_type) AS place,
        -- With a blank for each edge of a word or term, a word pattern is spelled as the character pattern that does the same.
        replace(if(at_begin, ' ', gap) || was || if(at_end, ' ', gap), '  ', ' ') AS one,
        replace(if(at_begin, ' ', gap) || now || if(at_end, ' ', gap), '  ', ' ') AS other
    FROM spelled
    WHERE (contains(before, fold($text)) OR contains(after, fold($text)) OR contains(pattern, $text))
        AND $unit IN ('', unit)
        AND score >= $min_score
        AND (is_used OR $with_refused)
        AND if($types = '', semantic_type IS NULL, semantic_type IN (
            SELECT semantic_type FROM semantic_types
            WHERE list_has_any(string_split(upper($types), ','), [upper(semantic_type), semantic_group])
        ))
),
-- Each pattern without its direction, and with less and less of the context that its two sides share.
trimmed AS MATERIALIZED (
    SELECT
        place, is_used, coalesce(semantic_type, '') AS type, head + tail = 0 AS is_whole,
        list_sort([one[head + 1:length(one) - tail], other[head + 1:length(other) - tail]]) AS sides
    FROM (
        SELECT *, unnest(range(least(length(one), length(other)) - head + 1)) AS tail
        FROM (SELECT *, unnest(range(least(length(one), length(other)) + 1)) AS head FROM passed WHERE NOT $variants)
        WHERE left(one, head) = left(other, head)
    )
    WHERE right(one, tail) = right(other, tail)
),
-- A variant is a better supported pattern again: reversed, or with more or less context.
variants AS (
    SELECT greatest(whole.place, part.place) AS place
    FROM (FROM trimmed WHERE is_whole) AS whole JOIN trimmed AS part USING (is_used, type, sides)
    WHERE whole.place <> part.place
),
shown AS MATERIALIZED (
    FROM passed ANTI JOIN variants USING (place)
    QUALIFY $most = 0 OR row_number() OVER (ORDER BY place) <= $most
),
pairs AS MATERIALIZED (FROM pattern_examples SEMI JOIN shown USING (pattern, unit, origin)),
-- A borrowed pattern's examples are the starter's names, which this vocabulary may lack or group otherwise.
owners AS MATERIALIZED (
    SELECT key, arg_min(concepts.name || ' (' || concept_id || ')', (NOT is_exact, concept_id)) AS concept
    FROM names JOIN concepts USING (concept_id)
    WHERE key IN (SELECT unnest([from_key, to_key]) FROM pairs WHERE NOT is_positive AND origin = 'vocabulary')
    GROUP BY key
),
examples AS (
    SELECT
        pattern, unit, origin,
        list(from_key || ' → ' || to_key ORDER BY from_key, to_key) FILTER (is_positive) AS positive_examples,
        list(from_key || ' → ' || to_key ORDER BY from_key, to_key) FILTER (NOT is_positive) AS negative_examples,
        list(
            coalesce(CASE WHEN origin = 'vocabulary' THEN one.concept || ' and ' || other.concept END, '') ORDER BY from_key, to_key
        ) FILTER (NOT is_positive) AS negative_concepts
    FROM pairs LEFT JOIN owners AS one ON one.key = from_key LEFT JOIN owners AS other ON other.key = to_key
    GROUP BY ALL
)
SELECT
    pattern, before, after, unit, origin, semantic_type, positives, negatives, score, is_used,
    coalesce(positive_examples, []) AS positive_examples,
    coalesce(negative_examples, []) AS negative_examples,
    coalesce(negative_concepts, []) AS negative_concepts
FROM shown LEFT JOIN examples USING (pattern, unit, origin)
ORDER BY place;
