-- List under each stem the bags of one $origin that it weighs most in. No list is longer than $longest, so a look-up costs
-- the same in any vocabulary. Reads bags, stem_weights. Writes posting_rows.
INSERT INTO posting_rows BY NAME
WITH weighed AS MATERIALIZED (
    SELECT checksum, stem, weight
    FROM (
        SELECT checksum, unnest(list_distinct(string_split(bag, ' '))) AS stem
        FROM (SELECT DISTINCT checksum, bag FROM bags WHERE origin = $origin AND checksum < 1::BIGINT << 53)
    )
    JOIN stem_weights USING (stem)
),
shares AS (
    SELECT checksum, stem, 1000 * weight // total AS share
    FROM weighed JOIN (SELECT checksum, sum(weight)::INTEGER AS total FROM weighed GROUP BY checksum) USING (checksum)
),
listed AS (
    SELECT stem, list_sort(list({lightness: -share, checksum: checksum})) AS postings
    FROM (FROM shares QUALIFY row_number() OVER (PARTITION BY stem ORDER BY share DESC, checksum) + 0 <= $longest)
    GROUP BY stem
)
SELECT stem, $origin AS origin, unhex(array_to_string(
    list_transform(postings, lambda posting: printf('%016x', 1024 * posting.checksum - posting.lightness)), ''
)) AS postings
FROM listed
ORDER BY stem;
