-- Stage retired CUIs. Only a merge (SY) leads on: a broader or related concept is another concept.
-- Reads raw (MRCUI). Writes staged_retired.
INSERT INTO staged_retired SELECT current_input(), CUI1, if(REL = 'SY', CUI2, NULL) FROM raw;
