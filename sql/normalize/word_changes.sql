-- Say which words of each term the name that it reached has in another form.
-- Reads reached, word_links. Writes nothing.
SELECT term_id, string_agg(format('"{}" as "{}" ({})', stem, other, MAP {
    'swap': 'a learned swap', 'weak swap': 'a swap that often changes the meaning', 'form': 'another form of the word',
    'slip': 'letters turned or doubled', 'typo': 'one letter mended', 'ending': 'another ending',
    'spelling': 'a look-alike', 'half': 'half of the word', 'contrast': 'a learned contrast'
}[kind]), ', ' ORDER BY stem) AS word_changes
FROM (
    FROM reached JOIN word_links USING (reading_id) WHERE list_contains(string_split(bag, ' '), other)
    QUALIFY row_number() OVER (PARTITION BY term_id, stem ORDER BY similarity DESC, other) = 1
)
WHERE kind <> 'same' AND similarity >= 0.5
GROUP BY term_id;
