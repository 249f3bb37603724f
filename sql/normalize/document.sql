-- Propose the names in the term's own document that stand in brackets beside it, or that it could be short for.
-- Reads pending, terms. Writes proposals.
INSERT INTO proposals BY NAME
WITH asked AS (
    SELECT reading_id, beside, named, regexp_replace(lower(term), 's$|[^a-z]', '', 'g') AS letters, term
    FROM pending JOIN terms ON term_id = reading_id // 2
)
SELECT reading_id, beside AS key, 'document' AS stage, 'The document puts this name beside the term, in brackets' AS evidence
FROM asked WHERE beside IS NOT NULL
UNION ALL
SELECT reading_id, key, 'document', 'The document has this name, and the term could be short for it'
FROM (SELECT *, unnest(named) AS key FROM asked WHERE regexp_full_match(term, '[^ ]*[A-Z][^ ]*[A-Z][^ ]*') AND length(letters) BETWEEN 2 AND 6)
WHERE key LIKE array_to_string(string_split(letters, ''), '%') || '%' AND key IS DISTINCT FROM beside;
