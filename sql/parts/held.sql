-- Say which kinds of term the database can take apart, and whether it is mostly that one vocabulary.
-- Reads drugs, lab_tests, concepts. Writes nothing.
SELECT kind, size > 0.6 * (SELECT count(*) FROM concepts) AS is_most
FROM (
    SELECT 'drugs' AS kind, count(*) AS size FROM drugs
    UNION ALL SELECT 'labs', count(*) FROM lab_tests
)
WHERE size > 0;
