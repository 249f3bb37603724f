-- Note how many rows each file of the release should have.
-- Reads raw (MRFILES). Writes rrf_files.
DELETE FROM rrf_files;
INSERT INTO rrf_files SELECT upper(FIL), try_cast(RWS AS BIGINT) FROM raw;
