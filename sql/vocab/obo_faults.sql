-- Find the first line of an ontology that is cut off or malformed.
-- Reads obo_tags, obo_terms. Writes nothing.
SELECT stanza AS number, 'this [Term] has no id' AS fault FROM obo_terms WHERE concept_id IS NULL
UNION ALL
SELECT number, 'the synonym is not in quotes, or is cut off'
FROM obo_tags WHERE ends_with(tag, 'synonym') AND NOT regexp_matches(rest, '^"([^"\\]|\\.)*"')
ORDER BY ALL
LIMIT 1;
