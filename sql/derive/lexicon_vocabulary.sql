-- Choose what the word tables are made from: every name of the vocabulary.
-- Reads names. Writes lexicon.
CREATE OR REPLACE TEMP VIEW lexicon AS SELECT key, concept_id, is_exact, true AS is_indexed FROM names
WHERE term_type IS DISTINCT FROM 'EXT';  -- a title with its seventh character says nothing that its parent's does not
