-- List the alignments, with how alike the two bags are as strings.
-- Reads alignments, reading_stems. Writes nothing.
SELECT
    alignments.*, len(stems) AS term_words,
    1 - levenshtein(bag(stems)[:120], bag[:120]) / least(greatest(strlen(bag(stems)), strlen(bag)), 120) AS likeness
FROM alignments JOIN reading_stems USING (reading_id);
