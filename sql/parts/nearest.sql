-- Find for each reading the $most cores of one $kind that share most weight with it, and have least besides.
-- Reads reading_parts, core_words, cores. Writes nothing.
WITH shared AS (
    SELECT reading, core_id, round(sum(weight), 2) ** 2 / any_value(total) AS nearness
    FROM core_words JOIN reading_parts USING (word) WHERE kind = $kind GROUP BY reading, core_id
    QUALIFY row_number() OVER (PARTITION BY reading ORDER BY nearness DESC, core_id) <= $most
)
SELECT reading, target, label FROM shared JOIN cores USING (core_id) ORDER BY reading, nearness DESC, core_id;
