-- Define folding and word splitting, once, as macros stored in the file.
-- A database keeps the macros that it was built with: a change here needs a new version of the step `keys`.
-- Reads nothing. Writes macros.
CREATE OR REPLACE MACRO spell_out(text) AS list_reduce(
    [
        ['α', 'alpha'], ['β', 'beta'], ['γ', 'gamma'], ['δ', 'delta'], ['ε', 'epsilon'], ['ζ', 'zeta'],
        ['η', 'eta'], ['θ', 'theta'], ['ι', 'iota'], ['κ', 'kappa'], ['λ', 'lambda'], ['μ', 'mu'],
        ['ν', 'nu'], ['ξ', 'xi'], ['ο', 'omicron'], ['π', 'pi'], ['ρ', 'rho'], ['σ', 'sigma'],
        ['τ', 'tau'], ['υ', 'upsilon'], ['φ', 'phi'], ['χ', 'chi'], ['ψ', 'psi'], ['ω', 'omega'],
        ['æ', 'ae'], ['œ', 'oe'], ['ß', 'ss'], ['ﬁ', 'fi'], ['ﬂ', 'fl'], ['ﬀ', 'ff']
    ],
    lambda done, pair: [replace(done[1], pair[1], pair[2])],
    [text]
)[1];

CREATE OR REPLACE MACRO fold(text) AS CASE
    WHEN regexp_full_match(text, '[!-_a-~]+( [!-_a-~]+)*') THEN lower(text)  -- most names: plain ASCII
    ELSE trim(regexp_replace(
        spell_out(translate(
            strip_accents(lower(regexp_replace(text, '\p{Cf}', '', 'g'))),
            '‘’‚‛′ʼ´`“”„″‐‑‒–—―−µςøłđ⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⁺⁻',
            repeat('''', 8) || '""""-------μσold01234567890123456789+-'
        )),
        '[\p{Z}\p{Cc}]+', ' ', 'g'
    ), ' ')
END;
COMMENT ON MACRO spell_out IS 'Lower-case text with its Greek letters and ligatures spelled out.';
COMMENT ON MACRO fold IS 'The key of a name or term: no case, accents, Greek letters, curly quotes, long dashes or extra blanks.';

-- "a" is dropped only where it must be an article, and a hyphen only between words, so that
-- "hepatitis a" and "rh-" keep their meaning. < and > stay before a number for the same reason.
CREATE OR REPLACE MACRO loosen(key) AS trim(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    key,
    '(^| (?:of|in|on|with|to|for) )(?:(?:an?|the|his|her|your|any|this|that|these|patient''s) )+', '\1', 'g'),
    '''[sd]\b|''|[<>]( ?\pL)', '\1', 'g'),
    '(\pL)-([\pL\d])|(\d)-(\pL)', '\1\3 \2\4', 'g'),
    '  +', ' ', 'g'), ' ');
COMMENT ON MACRO loosen IS 'A key without articles, possessives and hyphens: the second try when the key itself misses.';

-- One to thirteen, three times. V and X are letters more often than numerals.
CREATE OR REPLACE MACRO numerals() AS [
    'i', 'ii', 'iii', 'iv', '5', 'vi', 'vii', 'viii', 'ix', '10', 'xi', 'xii', 'xiii',
    '1', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten', 'eleven', 'twelve', 'thirteen',
    'first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth', 'eleventh',
    'twelfth', 'thirteenth'
];
COMMENT ON MACRO numerals IS 'The words that stand for small numbers.';

-- text/words.py has `stem`, `split_words` and `stems` for Python, and a test holds them equal.
-- A light stem: no plural, British spelling or numeral. It stays a readable word.
CREATE OR REPLACE MACRO stem(word) AS CASE
    WHEN list_position(numerals(), word) IS NOT NULL THEN ((list_position(numerals(), word) - 1) % 13 + 1)::VARCHAR
    WHEN strlen(word) < 4 THEN word
    ELSE regexp_replace(regexp_replace(regexp_replace(
        CASE
            WHEN ends_with(word, 'ae') THEN word[:-2]
            WHEN NOT ends_with(word, 's') OR word[-2:] IN ('ss', 'us', 'is') THEN word
            WHEN ends_with(word, 'ies') AND strlen(word) > 5 THEN word[:-4] || 'y'
            WHEN regexp_matches(word, '..(l|nd|r|n)ices$') THEN word[:-4] || 'x'
            WHEN ends_with(word, 'oses') AND strlen(word) > 6 THEN word[:-3] || 'is'
            WHEN regexp_matches(word, '(ss|x|sh|tch|..[^aeo]us)es$') THEN word[:-3]
            ELSE word[:-2]
        END,
        '[ao](e[a-z]{2})', '\1', 'g'), '(..[a-z]o)u(r(al)?)$', '\1\2'), '(...i)s(ed|ing|ation)$', '\1z\2')
END;
COMMENT ON MACRO stem IS 'A word without its plural ending or British spelling; a numeral as digits.';

-- Signs that carry meaning (rh+, rh-, 5%, <2) are words; other punctuation is not.
CREATE OR REPLACE MACRO split_words(key) AS regexp_extract_all(
    regexp_replace(regexp_replace(regexp_replace(
        key, '''s\b|''|(\d)(?:st|nd|rd|th)\b', '\1', 'g'),
        '([\pL\d(])-($|\)| [^aot])', '\1 − \2', 'g'),  -- not the hyphen of "t- and b-cell"
        '\b(iii?|iv)([a-e])\b|\b(i)([ab])\b', '\1\3 \2\4', 'g'),  -- "type iib" is "type 2b"
    '\d*\.\d+|\d+|\pL+|[+−%<>≤≥?]'
);
COMMENT ON MACRO split_words IS 'The words of a key, with numbers and signs apart.';

CREATE OR REPLACE MACRO content_words(key) AS list_filter(split_words(key), lambda word: word NOT IN (
    'of', 'the', 'in', 'to', 'for', 'on', 'at', 'by', 'an', 'is', 'are', 'nos', 'and'
));
COMMENT ON MACRO content_words IS 'The words of a key, without function words.';

CREATE OR REPLACE MACRO stems(key) AS list_transform(content_words(key), lambda word: stem(word));
COMMENT ON MACRO stems IS 'The stems of a key in order, without function words.';

CREATE OR REPLACE MACRO bag(stems) AS array_to_string(list_sort(stems), ' ');
COMMENT ON MACRO bag IS 'Stems without their order.';

CREATE OR REPLACE MACRO trigrams(word) AS
    list_transform(range(1, length(word) + 1), lambda place: substr(' ' || word || ' ', place, 3));
COMMENT ON MACRO trigrams IS 'Every three letters in a row, with a blank at each end of the word.';

CREATE OR REPLACE MACRO shared_letters(a, b) AS len(list_filter(
    range(1, least(length(a), length(b)) + 1), lambda size: starts_with(b, left(a, size))
));
COMMENT ON MACRO shared_letters IS 'How many letters two words share at their start.';

-- Pass a column: a macro's argument is computed again wherever it is used, here once for each n-gram.
CREATE OR REPLACE MACRO ngrams(words) AS flatten(list_transform(
    range(1, len(words) + 1),
    lambda first: list_transform(
        range(first, least(first + 5, len(words)) + 1), lambda last: array_to_string(words[first:last], ' ')
    )
));
COMMENT ON MACRO ngrams IS 'Every run of one to six words.';

-- A signature is stored under each pair of concepts from two sets, so large sets would cost their product.
CREATE OR REPLACE MACRO is_subconcept(concepts) AS concepts <= 10;
COMMENT ON MACRO is_subconcept IS 'Whether a key that names this many concepts is definite enough to be a subconcept.';

CREATE OR REPLACE MACRO plain_words(key) AS regexp_extract_all(key, '[^ ,;]+');
COMMENT ON MACRO plain_words IS 'The words of a key as subconcept matching sees them.';

-- What a vocabulary cannot teach, since its names seldom hold these words. A marker tells one concept
-- from its siblings; a word that negates does so to what follows it; one that changes, to the whole term.
CREATE OR REPLACE MACRO word_role(stem) AS CASE
    WHEN stem = '?' THEN 'changes'
    WHEN length(stem) = 1 OR stem[-1] BETWEEN '0' AND '9' OR stem IN (
        'left', 'right', 'bilateral', 'unilateral', 'upper', 'lower', 'anterior', 'posterior', 'positive',
        'alpha', 'beta', 'gamma', 'delta', 'epsilon', 'kappa', 'lambda', 'mg', 'mcg', 'ml', 'meq', 'mmol'
    ) THEN 'marker'
    WHEN stem IN (
        'no', 'not', 'non', 'without', 'never', 'nil', 'neither', 'nor', 'except', 'excluding', 'anti',
        'pseudo', 'pre', 'absence', 'lack', 'against'
    ) THEN 'negates'
    WHEN stem IN (
        'deny', 'denied', 'denying', 'negative', 'neg', 'absent', 'free', 'rule', 'ruled', 'exclude',
        'excluded', 'unlikely', 'suspected', 'suspect', 'suspicion', 'possible', 'possibly', 'query',
        'questionable', 'risk', 'family', 'fh', 'fhx', 'mother', 'father', 'sister', 'brother', 'parent',
        'sibling', 'son', 'daughter', 'aunt', 'uncle', 'grandmother', 'grandfather', 'wife', 'husband',
        'partner', 'allergy', 'allergic', 'intolerance', 'intolerant', 'hypersensitivity', 'overdose',
        'screening', 'screen', 'vaccine', 'vaccination', 'immunization', 'prophylaxis', 'prevention',
        'exposure', 'fear', 'refused', 'declined', 'cancelled', 'stopped', 'discontinued', 'normal',
        'like', 'former', 'ex', 'percent', 'percentage'
    ) THEN 'changes'
END;
COMMENT ON MACRO word_role IS 'marker, negates or changes for a stem that may never be overlooked; else null.';

CREATE OR REPLACE MACRO is_qualifier(stem) AS stem IN (
    'mild', 'moderate', 'severe', 'slight', 'marked', 'significant', 'acute', 'subacute', 'chronic', 'recurrent',
    'persistent', 'intermittent', 'occasional', 'frequent', 'worsening', 'improving', 'stable', 'controlled',
    'uncontrolled', 'untreated', 'ongoing', 'longstanding', 'known', 'new', 'recent', 'sided', 'left', 'right',
    'bilateral', 'small', 'large', 'minimal', 'massive', 'poorly', 'constant', 'sudden', 'progressive'
);
COMMENT ON MACRO is_qualifier IS 'Whether a stem tells severity, size, side or course: a usual modifier in notes, if not in names.';

CREATE OR REPLACE MACRO character_checksum(text) AS coalesce(list_sum(list_transform(
    list_transform(string_split(text, ''), lambda letter: (unicode(letter) + 1)::BIGINT * 1103515245 % 2147483647),
    lambda scrambled: xor(scrambled, scrambled >> 13) * 1664525 % 1099511627689
))::BIGINT, 0);
COMMENT ON MACRO character_checksum IS 'A number that depends on which characters a text has, but not on their order.';

CREATE OR REPLACE MACRO word_checksum(stems) AS
    coalesce(list_sum(list_transform(stems, lambda word: (md5_number_lower(word) >> 14)::BIGINT)), 0)::BIGINT;
COMMENT ON MACRO word_checksum IS 'A number that depends on which stems a text has, but not on their order.';

CREATE OR REPLACE MACRO rewritten(marked, needle, replacement) AS list_transform(
    list_filter(
        range(1 + (needle = '')::INTEGER, length(marked) + 1), lambda place: substr(marked, place, length(needle)) = needle
    ),
    lambda place: left(marked, place - 1) || replacement || substr(marked, place + length(needle))
);
COMMENT ON MACRO rewritten IS 'A marked key with a rewrite applied, once for each place where it fits.';

CREATE OR REPLACE MACRO rarity(uses, concepts) AS ln(2 + (concepts + 1000) / (coalesce(uses, 0) + 1));
COMMENT ON MACRO rarity IS 'The weight of a stem that so many of all the concepts use.';

CREATE OR REPLACE MACRO source_name(spelling) AS CASE regexp_replace(upper(spelling), '(_\d{4}(_\d\d)*)$', '')
    WHEN 'HP' THEN 'HPO' WHEN 'MESH' THEN 'MSH' WHEN 'UMLS_CUI' THEN 'UMLS' WHEN 'MIM' THEN 'OMIM'
    WHEN 'ORDO' THEN 'ORPHANET' WHEN 'ORPHA' THEN 'ORPHANET' WHEN 'SCTID' THEN 'SNOMEDCT_US' WHEN 'LNC' THEN 'LOINC'
    WHEN 'ICD-10-CM' THEN 'ICD10CM' WHEN 'RXCUI' THEN 'RXNORM'
    ELSE regexp_replace(upper(spelling), '(_\d{4}(_\d\d)*)$', '')
END;
COMMENT ON MACRO source_name IS 'One name for a source vocabulary, whatever its spelling or date.';
