-- Fetch the senses of the forms that start with any of $heads.
-- Reads senses. Writes nothing.
SELECT head, key, short_form, long_form, origin, label, concept_id, frequency, examples, cues, lay_term, is_word
FROM senses SEMI JOIN (SELECT unnest($heads) AS head) USING (head)
ORDER BY key, frequency DESC, label;
