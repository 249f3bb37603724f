-- List the few stems that may stand for each, with what that adds to a span's checksum. Alone, only a long
-- word is taken for a slip. Reads word_links. Writes nothing.
SELECT
    stem, word_checksum([other]) - word_checksum([stem]) AS change,
    kind IN ('slip', 'typo', 'form') AND length(stem) >= 8 AND (kind <> 'form' OR stem[:4] = other[:4]) AS stands_alone
FROM word_links
WHERE kind IN ('swap', 'form', 'slip', 'typo', 'ending') AND similarity >= 0.72
QUALIFY row_number() OVER (PARTITION BY stem ORDER BY similarity DESC, other) <= 6;
