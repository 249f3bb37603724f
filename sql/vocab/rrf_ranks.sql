-- Note the precedence of each source's kinds of name.
-- Reads raw (MRRANK). Writes rrf_ranks.
INSERT INTO rrf_ranks
SELECT SAB, TTY, max(try_cast(RANK AS INTEGER)) FROM raw ANTI JOIN rrf_ranks USING (SAB, TTY) GROUP BY ALL;
