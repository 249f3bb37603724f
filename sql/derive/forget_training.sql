-- Remove all that was learned from mentions.
-- Reads nothing. Writes every table that has rows of origin training.
DELETE FROM trained_names;
DELETE FROM type_rules;
DELETE FROM type_cues;
DELETE FROM concepts WHERE origin = 'training';
DELETE FROM edit_patterns WHERE origin = 'training';
DELETE FROM pattern_examples WHERE origin = 'training';
DELETE FROM rewrites WHERE origin = 'training';
DELETE FROM contrasts WHERE origin = 'training';
DELETE FROM word_swaps WHERE origin = 'training';
DELETE FROM letter_sums WHERE origin = 'training';
DELETE FROM bags WHERE origin = 'training';
DELETE FROM words WHERE origin = 'training';
DELETE FROM word_trigrams WHERE origin = 'training';
DELETE FROM postings WHERE origin = 'training';
DELETE FROM chooser WHERE origin = 'training';
