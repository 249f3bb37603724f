-- Count the spans that are a word, a name or marked somewhere. One that only overlaps a mention says nothing.
-- Reads corpus_spans, corpus_words, corpus_marks, named_spans. Writes nothing.
WITH marked AS MATERIALIZED (SELECT checksum FROM corpus_spans SEMI JOIN corpus_marks USING (note, start, "end")),
judged AS (
    SELECT checksum, any_value((first, last)) AS ends, bool_or(marks.start = spans.start AND marks."end" = spans."end") AS is_marked
    FROM (FROM corpus_spans WHERE (first = last AND "end" - start > 1) OR checksum IN (FROM marked UNION ALL FROM named_spans)) AS spans
    LEFT JOIN corpus_marks AS marks ON marks.note = spans.note AND marks.start < spans."end" AND spans.start < marks."end"
    GROUP BY checksum, first, last
    HAVING is_marked IS DISTINCT FROM false
),
counted AS (SELECT min(ends) AS ends, count(*) AS occurrences, count(is_marked) AS marked FROM judged GROUP BY checksum)
SELECT array_to_string(list_sort(flatten(list(stems))), ' ') AS span, occurrences, marked
FROM (SELECT *, unnest(range(ends[1], ends[2] + 1)) AS place FROM counted) JOIN corpus_words USING (place)
GROUP BY ends, occurrences, marked
ORDER BY span;
