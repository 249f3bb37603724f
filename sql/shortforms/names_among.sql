-- Say which of $terms are names in the vocabulary.
-- Reads names. Writes nothing.
SELECT term FROM (SELECT term, fold(term) AS key FROM unnest($terms) AS given (term)) SEMI JOIN names USING (key);
