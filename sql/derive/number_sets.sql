-- Number the subconcepts from the rarest, so that sorting the numbers puts a name's anchors first.
-- Reads name_parts; reads and drops concept_sets. Writes numbered_sets, and name_signatures empty.
CREATE OR REPLACE TEMP TABLE numbered_sets AS
SELECT row_number() OVER (ORDER BY uses, concept_ids)::INTEGER AS place, set_id, concept_ids
FROM (
    SELECT DISTINCT set_id, concept_ids, uses
    FROM concept_sets JOIN (SELECT set_id, count(*) AS uses FROM name_parts GROUP BY set_id) USING (set_id)
);

CREATE OR REPLACE TEMP TABLE name_signatures (key_id UINTEGER, concept_id VARCHAR, places INTEGER[], subconcepts VARCHAR[]);
DROP TABLE concept_sets;
