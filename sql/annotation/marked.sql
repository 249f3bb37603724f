-- Say how often the training documents hold and mark each proposed span.
-- Reads span_sums, span_counts. Writes nothing.
SELECT checksum, sum(occurrences)::BIGINT AS occurrences, sum(marked)::BIGINT AS marked
FROM (SELECT word_checksum(string_split(span, ' ')) AS checksum, * FROM span_counts) SEMI JOIN span_sums USING (checksum)
GROUP BY checksum;
