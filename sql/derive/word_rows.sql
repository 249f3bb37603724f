-- Pack what is known of each stem: from labelled mentions if $origin is training, else from all other sources.
-- Reads words, broadenings, word_swaps, contrasts, paraphrases. Writes word_rows.
INSERT INTO word_rows BY NAME
WITH counted AS (
    SELECT stem, concat_ws(' ', sum(concepts), sum(bags), sum(harmless), sum(harmful), sum(positives), sum(negatives)) AS counts
    FROM (
        SELECT stem, origin, if(origin = 'vocabulary', concepts, 0) AS concepts, bags, harmless_drops AS harmless,
            harmful_drops AS harmful, 0 AS positives, 0 AS negatives
        FROM words
        UNION ALL
        SELECT stem, origin, 0, 0, 0, 0, positives, negatives FROM broadenings
    )
    WHERE (origin = 'training') = ($origin = 'training') GROUP BY stem
),
swapped AS (
    SELECT stem, array_to_string(list_sort(list(concat_ws(' ', new_text, positives, negatives))), chr(31)) AS swaps
    FROM (
        SELECT CASE unit WHEN 'prefix' THEN old_text || '~-' WHEN 'suffix' THEN '-~' || old_text ELSE old_text END AS stem, *
        FROM (FROM word_swaps UNION ALL FROM contrasts)
        WHERE (origin = 'training') = ($origin = 'training') AND (unit <> 'word' OR '' NOT IN (old_text, new_text))
    )
    GROUP BY stem
),
-- A paraphrase is listed under its one word, and under its two.
phrased AS (
    SELECT stem, array_to_string(list_sort(list(concepts || ' ' || other)), chr(31)) AS phrases
    FROM (
        SELECT unnest([stem, words]) AS stem, unnest([words, stem]) AS other, concepts FROM paraphrases
        WHERE (origin = 'training') = ($origin = 'training')
    )
    GROUP BY stem
)
SELECT stem, $origin AS origin, concat_ws(chr(30), coalesce(counts, '0 0 0 0 0 0'), coalesce(swaps, ''), coalesce(phrases, '')) AS facts
FROM counted FULL JOIN swapped USING (stem) FULL JOIN phrased USING (stem)
ORDER BY stem;
