-- Keep each combination of candidates' types among which the right concept always had one certain type.
-- Reads contests (the types shown, the types of the right candidate). Writes type_rules.
INSERT INTO type_rules BY NAME
WITH combinations AS MATERIALIZED (
    SELECT DISTINCT list_filter(shown, lambda name, place: mask >> (place - 1) & 1 = 1) AS among
    FROM (SELECT shown, unnest(range(1 << len(shown))) AS mask FROM (SELECT DISTINCT shown FROM contests WHERE len(shown) <= 8))
    WHERE bit_count(mask) >= 2
)
SELECT among, choose, count(*) AS support
FROM (SELECT among, unnest(among) AS choose FROM combinations)
JOIN contests ON list_has_all(shown, among)
GROUP BY among, choose
HAVING bool_and(list_contains(right_types, choose) AND NOT list_has_all(right_types, among)) AND count(DISTINCT cv_split) >= 2
ORDER BY support DESC, among, choose;
