-- Take over the patterns that the starter applies, from the files in $folder.
-- Reads those files. Writes edit_patterns.
INSERT INTO edit_patterns BY NAME
SELECT * REPLACE ('starter' AS origin, score > $threshold AS is_used)
FROM read_parquet($folder || '/edit_patterns.parquet') AS patterns
SEMI JOIN read_parquet($folder || '/rewrites.parquet') AS applied USING (pattern, unit, positives, negatives)
ORDER BY ALL;
