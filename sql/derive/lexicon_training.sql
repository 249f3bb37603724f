-- Choose what training adds to the word tables: the mentions that are no names, beside their concepts' names.
-- Reads trained_names, names. Writes lexicon.
CREATE OR REPLACE TEMP TABLE lexicon AS
SELECT key, label AS concept_id, NOT contains(label, chr(31)) AS is_exact, true AS is_indexed
FROM trained_names ANTI JOIN names USING (key) WHERE label <> ''
UNION ALL
SELECT key, concept_id, is_exact, false FROM names SEMI JOIN trained_names ON label = concept_id;
