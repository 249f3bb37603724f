-- Turn the used patterns of one $origin into literal replacements, leaving out any that a more general
-- one covers. Reads edit_patterns. Writes rewrites.
INSERT INTO rewrites BY NAME
WITH used AS MATERIALIZED (
    SELECT
        *,
        -- Contexts with their marks; a word context has a blank at its far end, so that it starts a word.
        if(at_begin, chr(2), '') || if(unit = 'word' AND left_context <> '', ' ', '') || left_context AS head,
        right_context || if(unit = 'word' AND right_context <> '', ' ', '') || if(at_end, chr(3), '') AS tail
    FROM edit_patterns
    WHERE is_used AND origin = $origin
    QUALIFY row_number() OVER (PARTITION BY unit, pattern ORDER BY score DESC, positives DESC) = 1
),
-- A more general pattern has an end of this head and a start of this tail. Equal joins spare a trial of every pair.
headed AS (
    SELECT unit, pattern, old_text, new_text, head, tail
    FROM (SELECT * REPLACE (right(head, unnest(range(length(head) + 1))) AS head) FROM used)
    SEMI JOIN used USING (unit, old_text, new_text, head)
),
covered AS (
    SELECT unit, a.pattern
    FROM (SELECT * REPLACE (left(tail, unnest(range(length(tail) + 1))) AS tail) FROM headed) AS a
    JOIN used AS b USING (unit, old_text, new_text, head, tail)
    WHERE a.pattern <> b.pattern
),
general AS (FROM used ANTI JOIN covered USING (unit, pattern)),
-- A word pattern's edge is a blank or an end of the key: one replacement for each combination.
edged AS (
    SELECT
        *,
        concat_ws(' ', nullif(left_context, ''), nullif(old_text, ''), nullif(right_context, '')) AS was,
        concat_ws(' ', nullif(left_context, ''), nullif(new_text, ''), nullif(right_context, '')) AS now,
        if(opening = ' ', closing, if(closing = ' ', opening, opening || closing)) AS nothing
    FROM general, (VALUES (chr(2)), (' ')) AS l (opening), (VALUES (chr(3)), (' ')) AS r (closing)
    WHERE unit = 'word' AND NOT (at_begin AND opening = ' ') AND NOT (at_end AND closing = ' ')
),
literal AS (
    SELECT *, head || old_text || tail AS needle, head || new_text || tail AS replacement FROM general WHERE unit = 'char'
    UNION ALL BY NAME
    SELECT
        *,
        if(was = '', nothing, opening || was || closing) AS needle,
        if(now = '', nothing, opening || now || closing) AS replacement
    FROM edged
)
SELECT
    needle, replacement, old_text = '' AS is_insertion,
    pattern, unit, origin, positives, negatives, score
FROM literal
ORDER BY needle, replacement, unit, pattern;
