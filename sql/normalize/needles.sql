-- List the rewrites of some $origins and $units, best supported first; with $texts, only those that occur in it.
-- Reads rewrites. Writes nothing.
SELECT
    rowid::UINTEGER AS rewrite_id, needle, change, is_insertion,
    row_number() OVER (ORDER BY positives DESC, rowid)::UINTEGER AS "order"
FROM rewrites
WHERE list_contains($origins, origin) AND list_contains($units, unit)
    AND ($texts IS NULL OR contains($texts::VARCHAR, needle))
-- Of two patterns with the same effect, the better one speaks.
QUALIFY row_number() OVER (PARTITION BY needle, replacement ORDER BY score DESC, pattern, origin) = 1;
