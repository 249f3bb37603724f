-- Keep the cores that $support pairs share. A deletion can be read at several places (" x" or "x "),
-- so those with the same letters pool their support. Reads and drops seen_cores. Writes cores.
CREATE OR REPLACE TEMP TABLE cores AS
SELECT row_number() OVER (ORDER BY old, new)::UINTEGER AS core, old, new
FROM (
    SELECT old, new FROM seen_cores WHERE new <> '' GROUP BY ALL HAVING sum(pairs) >= $support
    UNION ALL
    SELECT old, ''
    FROM (SELECT old, sum(pairs) AS pairs FROM seen_cores WHERE new = '' GROUP BY old)
    QUALIFY sum(pairs) OVER (PARTITION BY list_sort(string_split(old, ''))) >= $support
);

DROP TABLE seen_cores;
DROP TABLE discoverers;
FROM cores;
