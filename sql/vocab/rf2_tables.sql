-- Create the tables that hold a SNOMED CT snapshot until all its files are read.
-- Reads nothing. Writes rf2_concepts, rf2_descriptions, rf2_preferences, rf2_associations.
CREATE TEMP TABLE rf2_concepts (id VARCHAR, since VARCHAR, is_active BOOLEAN);
CREATE TEMP TABLE rf2_descriptions (
    id VARCHAR, since VARCHAR, is_active BOOLEAN, concept_id VARCHAR, language VARCHAR, is_full BOOLEAN, term VARCHAR
);
CREATE TEMP TABLE rf2_preferences (id VARCHAR, is_us BOOLEAN);
CREATE TEMP TABLE rf2_associations (id VARCHAR, target VARCHAR);
