-- Offer the atoms of an RRF release.
-- Reads raw (MRCONSO, RXNCONSO, MGCONSO), rrf_ranks. Writes offered.
CREATE OR REPLACE TEMP VIEW offered AS
SELECT
    CUI AS concept_id,
    unnest(CASE
        WHEN TTY = 'XR' THEN [NULL]
        -- A fully specified name ends in its source's tag, which people leave out.
        WHEN TTY IN ('FN', 'MTH_FN') THEN list_distinct([STR, regexp_replace(STR, ' \([^()]+\)$', '')])
        ELSE [STR]
    END) AS name,
    -- INCL is the starter's mark for an inclusion term of ICD-10-CM.
    CASE TTY WHEN 'RT' THEN 'related' WHEN 'INCL' THEN 'broader' END AS relation,
    coalesce(SAB, '') AS source,
    nullif(CODE, 'NOCODE') AS code,
    TTY AS term_type,
    coalesce(LAT, 'ENG') AS language,  -- MedGen has no such column
    SUPPRESS IN ('O', 'E', 'Y') AS is_suppressed,
    CASE
        WHEN TS IS NOT NULL THEN TS = 'P' AND STT = 'PF' AND ISPREF = 'Y'
        -- RxNorm leaves these flags empty. Its own normal form is the name that is not a synonym.
        ELSE SAB = 'RXNORM' AND TTY NOT IN ('SY', 'TMSY', 'PSN', 'ET')
    END AS is_preferred,
    -- MRRANK decides; without it, whatever is left of the flags does.
    8 * coalesce(rank, 0) + if(TS = 'P', 4, 0) + if(TTY IN ('PT', 'PN', 'MH'), 2, 0) + if(STT = 'PF', 1, 0) AS rank,
    TTY IN ('AB', 'ACR', 'AA', 'MTH_ACR') AS is_abbreviation,
    CASE WHEN TTY = 'LAY' OR (SAB = 'CHV' AND TTY = 'PT') THEN STR END AS lay_term
FROM (FROM raw UNION ALL BY NAME (SELECT NULL::VARCHAR AS LAT LIMIT 0))
LEFT JOIN rrf_ranks USING (SAB, TTY);
