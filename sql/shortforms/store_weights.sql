-- Store the fitted weights, and each sense's context profile: its unit TF-IDF vector, cut to 200 words.
-- Reads fitted_weights, example_words, note_words. Writes sense_weights.
DELETE FROM sense_weights;
INSERT INTO sense_weights BY NAME
WITH counts AS (
    SELECT label, feature, sum(occurrences) AS occurrences
    FROM (SELECT label, feature, occurrences FROM note_words UNION ALL SELECT label, feature, 1 FROM example_words)
    GROUP BY ALL
),
shares AS (
    SELECT
        label,
        feature,
        occurrences / max(occurrences) OVER (PARTITION BY label) AS share,
        sum(occurrences) OVER (PARTITION BY feature)
            / (sum(occurrences) FILTER (feature = '') OVER () + 20) AS usual_share
    FROM counts
),
vectors AS (
    SELECT label, feature, usual_share, sqrt(share) * -ln(usual_share) AS weight
    FROM shares
    WHERE feature <> ''
    QUALIFY row_number() OVER (PARTITION BY label ORDER BY weight DESC, feature) <= 200
),
profiles AS (
    SELECT label, feature, usual_share, weight / sqrt(sum(weight * weight) OVER (PARTITION BY label)) AS weight
    FROM vectors
)
FROM fitted_weights
UNION ALL BY NAME
SELECT 'profile' AS model, label, feature, round(weight, 4) AS weight FROM profiles
UNION ALL BY NAME
-- Under the empty feature, the cosine with an average context, which has about 36 features.
SELECT 'profile' AS model, label, '' AS feature, round(sum(weight * usual_share) / 6, 4) AS weight
FROM profiles GROUP BY label
ORDER BY model, label, feature;
