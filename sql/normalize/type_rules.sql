-- Find for each term the best-supported rule whose types its candidates all show.
-- Reads shown_types, type_rules. Writes nothing.
SELECT term_id, choose
FROM shown_types JOIN type_rules ON list_has_all(semantic_types, among)
QUALIFY row_number() OVER (PARTITION BY term_id ORDER BY support DESC, len(among) DESC, among, choose) = 1;
