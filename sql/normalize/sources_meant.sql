-- Find the loaded source that each of $sources means, whatever its spelling.
-- Reads sources. Writes nothing.
SELECT asked, source
FROM (SELECT unnest($sources) AS asked)
JOIN sources ON source_name(source) = source_name(asked)
WHERE codes > 0
QUALIFY row_number() OVER (PARTITION BY asked ORDER BY source <> asked, upper(source) <> upper(asked), source) = 1;
