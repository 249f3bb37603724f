-- Fetch the weights that $model has for $labels.
-- Reads sense_weights. Writes nothing.
SELECT label, feature, weight
FROM sense_weights SEMI JOIN (SELECT unnest($labels) AS label) USING (label)
WHERE model = $model
ORDER BY label, feature;
