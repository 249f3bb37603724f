-- List the alignments, with how alike the two bags are as strings.
-- Reads alignments, reading_stems. Writes nothing.
SELECT
    alignments.*, term_words,
    1 - levenshtein(left(own, 50), left(bag, 50)) / least(greatest(strlen(own), strlen(bag)), 50) AS likeness
FROM alignments JOIN (SELECT reading_id, len(stems) AS term_words, bag(stems) AS own FROM reading_stems) USING (reading_id);
