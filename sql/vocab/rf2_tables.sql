-- Create the tables that hold a SNOMED CT snapshot until all its files are read.
-- Reads nothing. Writes the rf2_ tables, in_force().
CREATE TEMP TABLE rf2_concepts (id VARCHAR, since VARCHAR, is_active BOOLEAN);
CREATE TEMP TABLE rf2_descriptions (
    id VARCHAR, since VARCHAR, is_active BOOLEAN, concept_id VARCHAR, language VARCHAR, is_full BOOLEAN, term VARCHAR
);
CREATE TEMP TABLE rf2_preferences (id VARCHAR, since VARCHAR, is_active BOOLEAN, description_id VARCHAR, is_us BOOLEAN);
CREATE TEMP TABLE rf2_associations (id VARCHAR, since VARCHAR, is_active BOOLEAN, concept_id VARCHAR, target VARCHAR);
CREATE TEMP TABLE rf2_relationships (
    id VARCHAR, since VARCHAR, is_active BOOLEAN, concept_id VARCHAR, type_id VARCHAR, target VARCHAR
);

-- An extension may restate or withdraw a component of its edition: of the rows with one id, the latest holds.
CREATE TEMP MACRO in_force(components) AS TABLE
FROM query_table(components) QUALIFY row_number() OVER (PARTITION BY id ORDER BY since DESC, is_active DESC) = 1 AND is_active;
