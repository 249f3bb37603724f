-- List the sources that have codes, each with the address that it gave itself and the OBO prefix of its codes, if any.
-- Reads sources, properties, codes. Writes nothing.
SELECT source, source_name(source), version, url, prefix
FROM sources
LEFT JOIN (SELECT source, min(value) AS url FROM properties WHERE property = 'system' AND contains(value, ':') GROUP BY source) USING (source)
LEFT JOIN (
    SELECT source, nullif(regexp_extract(min(code), '^([A-Za-z]+):\d+$', 1), '') AS prefix FROM codes WHERE contains(code, ':') GROUP BY source
) USING (source)
WHERE codes > 0 ORDER BY codes DESC, source;
