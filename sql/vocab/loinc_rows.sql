-- Hold the cells of LOINC's table, whichever columns its release has.
-- Reads raw (Loinc.csv). Writes loinc_cells.
CREATE OR REPLACE TEMP TABLE loinc_cells AS UNPIVOT raw ON COLUMNS(* EXCLUDE (loinc_num)) INTO NAME property VALUE value;
