-- Say which kinds of term the database can take apart, and whether it is mostly that one vocabulary.
-- Reads drugs, lab_tests, classification, concepts, sources. Writes nothing.
SELECT kind, size > 0.6 * (SELECT count(*) FROM concepts) AND (kind <> 'diagnoses' OR (SELECT count(*) FROM sources) = 1) AS is_most
FROM (
    SELECT 'drugs' AS kind, count(*) AS size FROM drugs
    UNION ALL SELECT 'labs', count(*) FROM lab_tests
    UNION ALL SELECT 'diagnoses', count(*) FROM classification
)
WHERE size > 0;
