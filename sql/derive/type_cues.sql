-- Learn how much likelier each semantic type is in training, and with each heading and nearby word.
-- Reads examples, concepts. Writes type_cues.
INSERT INTO type_cues BY NAME
WITH typed AS MATERIALIZED (
    SELECT cv_split, heading, nearby, semantic_types[1] AS semantic_type
    FROM examples JOIN concepts ON concept_id = gold[1] WHERE len(semantic_types) > 0
),
priors AS MATERIALIZED (
    SELECT semantic_type, (coalesce(uses, 0) + 20 * share) / (sum(coalesce(uses, 0)) OVER () + 20) AS prior, share
    FROM (
        SELECT semantic_types[1] AS semantic_type, count(*) / sum(count(*)) OVER () AS share
        FROM concepts WHERE len(semantic_types) > 0 GROUP BY semantic_types[1]
    )
    LEFT JOIN (SELECT semantic_type, count(*) AS uses FROM typed GROUP BY ALL) USING (semantic_type)
),
cued AS MATERIALIZED (
    SELECT DISTINCT cv_split, semantic_type, unnest(list_append(nearby, heading || ':')) AS cue FROM typed
),
-- A cue must be seen in five documents: rarer words could name a patient, and would tell little.
common AS (SELECT cue, count(*) AS seen FROM cued WHERE cue IS NOT NULL GROUP BY cue HAVING count(DISTINCT cv_split) >= 5)
SELECT cue, semantic_type, round(ln((coalesce(uses, 0) + 10 * prior) / (seen + 10) / prior), 3) AS weight
FROM common CROSS JOIN priors
LEFT JOIN (SELECT cue, semantic_type, count(*) AS uses FROM cued GROUP BY ALL) USING (cue, semantic_type)
WHERE abs(weight) > 0.1
UNION ALL
SELECT '', semantic_type, round(greatest(least(ln(prior / share), 1), -3), 3) FROM priors
ORDER BY cue, semantic_type;
