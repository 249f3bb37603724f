-- Say which of $words are whole words of the vocabulary.
-- Reads whole_words. Writes nothing.
SELECT word FROM (SELECT unnest($words) AS word) SEMI JOIN whole_words USING (word);
