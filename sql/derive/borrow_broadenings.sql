-- Take over what the starter's hierarchy teaches, from the file in $folder.
-- Reads that file. Writes broadenings.
INSERT INTO broadenings BY NAME
SELECT * REPLACE ('starter' AS origin) FROM read_parquet($folder || '/broadenings.parquet') WHERE positives + negatives >= 2;
