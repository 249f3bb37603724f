-- Create the staging tables that every reader ends in, and note the filters.
-- Reads nothing. Writes staged, staged_types, staged_retired, staged_versions, staged_lay, inputs, variables.
CREATE TEMP TABLE staged (
    input INTEGER,
    concept_id VARCHAR,
    name VARCHAR,  -- null in a row that only carries a code or lay wording
    source VARCHAR,
    code VARCHAR,
    term_type VARCHAR,
    language VARCHAR,  -- null: not stated, so any
    is_suppressed BOOLEAN,
    is_preferred BOOLEAN,
    rank INTEGER,  -- the higher wins, among preferred names and then among the rest
    is_exact BOOLEAN,
    is_abbreviation BOOLEAN,
    lay_term VARCHAR,
    dropped VARCHAR,  -- why; such a row is only a tally, with no concept
    rows BIGINT
);
CREATE TEMP TABLE staged_types (input INTEGER, concept_id VARCHAR, semantic_type VARCHAR, name VARCHAR);
CREATE TEMP TABLE staged_retired (input INTEGER, retired_id VARCHAR, concept_id VARCHAR);
CREATE TEMP TABLE staged_versions (source VARCHAR, version VARCHAR);
CREATE TEMP TABLE staged_lay (cui VARCHAR, lay_term VARCHAR);
CREATE TEMP TABLE inputs (input INTEGER, scheme VARCHAR);

CREATE TEMP MACRO listed(text) AS list_filter(string_split(text, ','), lambda part: part <> '');
SET VARIABLE wanted_languages = listed($languages);
SET VARIABLE wanted_sabs = listed($sabs);
SET VARIABLE wants_only_sabs = $strict_sab;
SET VARIABLE wants_suppressed = $include_suppressed;
