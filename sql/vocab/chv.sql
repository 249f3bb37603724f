-- Stage the consumers' preferred name of each CUI: the fourth field, though the file's ReadMe says the third.
-- Reads chv_rows. Writes staged_lay.
INSERT INTO staged_lay
SELECT DISTINCT fields[1], trim(fields[4]) FROM chv_rows
WHERE trim(fields[4]) NOT IN ('', '\N') AND lower(fields[8]) <> 'yes';  -- not disparaged
