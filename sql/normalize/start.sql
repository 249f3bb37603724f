-- Read each term as written and, if it has short forms, written out.
-- Reads terms. Writes readings, pending, and proposals and candidates empty.
CREATE OR REPLACE TEMP TABLE readings AS
SELECT * EXCLUDE (keys), keys[1] AS key, loosen(coalesce(keys[2], keys[1])) AS loose
FROM (
    SELECT * EXCLUDE (tidy), list_transform([text, tidy], lambda each_text: fold(each_text)) AS keys
    FROM (
        SELECT 2 * term_id AS reading_id, term AS text, tidy, false AS is_written_out, term_id, types, cv_split FROM terms
        UNION ALL
        SELECT 2 * term_id + 1, long_form, NULL, true, term_id, types, cv_split FROM terms WHERE long_form IS NOT NULL
    )
);

CREATE OR REPLACE TEMP TABLE pending AS SELECT reading_id, key, loose, cv_split FROM readings WHERE key <> '';

-- A stage proposes keys. Of a reading's proposals only those of the earliest `attempt` that hits count.
CREATE OR REPLACE TEMP TABLE proposals (
    reading_id BIGINT, key VARCHAR, stage VARCHAR, evidence VARCHAR,
    strength DOUBLE DEFAULT 1, attempt INTEGER DEFAULT 1, bag VARCHAR
);

CREATE OR REPLACE TEMP TABLE candidates (
    reading_id BIGINT, key VARCHAR, label VARCHAR, stage VARCHAR, evidence VARCHAR, strength DOUBLE,
    attempt INTEGER, bag VARCHAR, matched_name VARCHAR, in_vocabulary BOOLEAN, is_preferred BOOLEAN,
    name_relation VARCHAR, has_same_case BOOLEAN, mentions BIGINT, name VARCHAR, semantic_types VARCHAR[],
    synonyms INTEGER
);

-- Cross-validation hides names (mentions is null) and training mentions from the terms of one split.
CREATE TEMP TABLE IF NOT EXISTS hidden (cv_split BIGINT, key VARCHAR, label VARCHAR, mentions BIGINT);
CREATE TEMP TABLE IF NOT EXISTS hidden_words (cv_split BIGINT, stem VARCHAR);
-- With --within, `restrictions` has filled this.
CREATE TEMP TABLE IF NOT EXISTS allowed (concept_id VARCHAR);
