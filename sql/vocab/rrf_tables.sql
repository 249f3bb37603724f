-- Create the tables for what an RRF release says about itself.
-- Reads nothing. Writes rrf_files, rrf_ranks, rrf_releases.
CREATE OR REPLACE TEMP TABLE rrf_files (file VARCHAR, rows BIGINT);
CREATE OR REPLACE TEMP TABLE rrf_ranks (SAB VARCHAR, TTY VARCHAR, rank INTEGER);
CREATE OR REPLACE TEMP TABLE rrf_releases (release VARCHAR);
