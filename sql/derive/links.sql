-- Link the keys that share a hole, and those that are another key with a hole, in one range of the hashes.
-- Reads holes, key_hashes, core_sides. Writes links.
INSERT INTO links
WITH part AS MATERIALIZED (FROM holes WHERE rest BETWEEN $first::UBIGINT AND $last::UBIGINT),
shared AS MATERIALIZED (
    FROM part SEMI JOIN (SELECT rest, "at" FROM part GROUP BY ALL HAVING count(*) > 1) USING (rest, "at")
),
pairs AS (
    SELECT a.side AS old_side, b.side AS new_side, a.key_id AS from_id, b.key_id AS to_id, a."at"
    FROM shared AS a JOIN shared AS b ON a.rest = b.rest AND a."at" = b."at" AND a.side > b.side
    UNION ALL
    SELECT side, (SELECT side FROM sides WHERE text = ''), part.key_id, whole.key_id, "at"
    FROM part JOIN key_hashes AS whole USING (rest)
    WHERE whole.rest BETWEEN $first::UBIGINT AND $last::UBIGINT
)
SELECT core, from_id, to_id, "at" FROM pairs JOIN core_sides USING (old_side, new_side);
