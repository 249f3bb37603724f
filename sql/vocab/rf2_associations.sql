-- Hold the REPLACED BY and SAME AS links of inactive concepts. The other links are not equivalences.
-- Reads raw (der2_cRefset_Association). Writes rf2_associations.
INSERT INTO rf2_associations
SELECT id, effectiveTime, active = '1', referencedComponentId, targetComponentId FROM raw
WHERE refsetId IN ('900000000000526001', '900000000000527005');
