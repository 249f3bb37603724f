-- List what is truly broader than each synthetic term: its concept's ancestors, and that concept if it was modified.
-- Reads synthetic, parents. Writes nothing.
WITH RECURSIVE lineage AS (
    SELECT cv_split, concept_id FROM synthetic SEMI JOIN parents USING (concept_id) WHERE kind IN ('unknown', 'synonym', 'modified')
    UNION
    SELECT cv_split, parent_id FROM lineage JOIN parents USING (concept_id)
)
SELECT cv_split AS term_id, list(concept_id) AS above FROM lineage GROUP BY cv_split;
