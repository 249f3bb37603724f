-- List the edit patterns that pass the filters, the best supported first, with their examples.
-- Reads edit_patterns, pattern_examples, semantic_types. Writes nothing.
WITH shown AS (
    SELECT
        *,
        if(at_begin, '^', '') || left_context || old_text || right_context || if(at_end, '$', '') AS before,
        if(at_begin, '^', '') || left_context || new_text || right_context || if(at_end, '$', '') AS after,
        row_number() OVER (
            ORDER BY positives DESC, score DESC, pattern, unit, origin, semantic_type
        ) AS place
    FROM edit_patterns
    WHERE (contains(before, fold($text)) OR contains(after, fold($text)) OR contains(pattern, $text))
        AND $unit IN ('', unit)
        AND score >= $min_score
        AND (is_used OR $with_refused)
        AND if($types = '', semantic_type IS NULL, semantic_type IN (
            SELECT semantic_type FROM semantic_types
            WHERE list_has_any(string_split(upper($types), ','), [upper(semantic_type), semantic_group])
        ))
    QUALIFY $most = 0 OR place <= $most
),
examples AS (
    SELECT
        pattern, unit, origin,
        list(from_key || ' → ' || to_key ORDER BY from_key, to_key) FILTER (is_positive) AS positive_examples,
        list(from_key || ' → ' || to_key ORDER BY from_key, to_key) FILTER (NOT is_positive) AS negative_examples
    FROM pattern_examples SEMI JOIN shown USING (pattern, unit, origin)
    GROUP BY ALL
)
SELECT
    pattern, before, after, unit, origin, semantic_type, positives, negatives, score, is_used,
    coalesce(positive_examples, []) AS positive_examples,
    coalesce(negative_examples, []) AS negative_examples
FROM shown LEFT JOIN examples USING (pattern, unit, origin)
ORDER BY place;
