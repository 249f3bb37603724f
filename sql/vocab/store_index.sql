-- Store ICD-10-CM's index and the notes of its tabular list, each in the order of its file.
-- Reads staged_index, staged_notes. Writes index_terms, code_notes.
INSERT INTO index_terms BY NAME FROM staged_index ORDER BY part, place;

INSERT INTO code_notes BY NAME FROM staged_notes ORDER BY place;
