-- Number the two sides of each core.
-- Reads cores, sides. Writes core_sides, and holes, key_hashes and links empty.
CREATE OR REPLACE TEMP TABLE core_sides AS
SELECT core, a.side AS old_side, b.side AS new_side
FROM cores JOIN sides AS a ON a.text = old JOIN sides AS b ON b.text = new;

CREATE OR REPLACE TEMP TABLE holes (rest UBIGINT, "at" UINTEGER, side UINTEGER, key_id UINTEGER);
CREATE OR REPLACE TEMP TABLE key_hashes (rest UBIGINT, key_id UINTEGER);
CREATE OR REPLACE TEMP TABLE links (core UINTEGER, from_id UINTEGER, to_id UINTEGER, "at" UINTEGER);
