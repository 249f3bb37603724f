-- Stage the semantic types of an RRF release.
-- Reads raw (MRSTY, RXNSTY, MGSTY). Writes staged_types.
INSERT INTO staged_types SELECT current_input(), CUI, TUI, STY FROM raw WHERE TUI IS NOT NULL;
