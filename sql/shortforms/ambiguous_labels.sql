-- List the long forms worth a context profile: those that share a short form, and all of a site's own.
-- Reads senses, site_senses, sense_examples. Writes nothing.
SELECT label FROM senses QUALIFY count(*) OVER (PARTITION BY key) > 1
UNION
SELECT lower(long_form) FROM site_senses
UNION
SELECT lower(long_form) FROM sense_examples WHERE long_form IS NOT NULL;
