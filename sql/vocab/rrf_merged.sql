-- Stage the retired ids of RxNorm and MedGen. RxNorm maps a deleted id to itself.
-- Reads raw (RXNCUI, MERGED). Writes staged_retired.
INSERT INTO staged_retired SELECT current_input(), CUI1, nullif(CUI2, CUI1) FROM raw;
