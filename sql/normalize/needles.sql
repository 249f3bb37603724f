-- List the rewrites of some $origins and $units; with $texts, only those that occur in it.
-- Reads rewrites. Writes nothing.
SELECT rowid::UINTEGER AS rewrite_id, needle, replacement, is_insertion, positives
FROM rewrites
WHERE list_contains($origins, origin) AND list_contains($units, unit)
    AND ($texts IS NULL OR contains($texts::VARCHAR, needle));
