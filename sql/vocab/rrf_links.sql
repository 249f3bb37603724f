-- Stage the links of an RRF release. A row says what its second concept is to its first.
-- Reads raw (MRREL, RXNREL). Writes staged_links.
INSERT INTO staged_links
WITH live AS (
    SELECT
        CUI1, CUI2, RELA, SAB,
        -- Where a source names the link, PAR may mean "has part". SRC and OMIM file things under headings.
        coalesce(RELA, CASE WHEN SAB NOT IN ('SRC', 'OMIM') THEN MAP {'PAR': 'inverse_isa', 'CHD': 'isa'}[REL] END) AS link
    FROM raw
    WHERE CUI1 <> CUI2 AND coalesce(SUPPRESS, 'N') = 'N' AND link IS NOT NULL
)
SELECT DISTINCT
    current_input(),
    if(link = 'inverse_isa', CUI1, CUI2),
    if(link = 'inverse_isa', 'isa', link),
    if(link = 'inverse_isa', CUI2, CUI1),
    SAB
FROM live;
