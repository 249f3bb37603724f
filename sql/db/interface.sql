-- Store the views and macros that analysts use from a plain DuckDB client.
-- Reads nothing. Writes views and macros.
SELECT 1;
