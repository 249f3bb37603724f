-- Define the macros that are stored in the file. `fold` and `stem` are the twins of those in text/words.py.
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
            -- strip_accents would stop at a NUL.
            strip_accents(lower(regexp_replace(replace(text, chr(0), ' '), '\p{Cf}', '', 'g'))),
            '‘’‚‛′ʼ´`“”„″‐‑‒–—―−µςøłđ⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⁺⁻',
            repeat('''', 8) || '""""-------μσold01234567890123456789+-'
        )),
        '[\p{Z}\p{Cc}]+', ' ', 'g'
    ), ' ')
END;
COMMENT ON MACRO spell_out IS 'Lower-case text with its Greek letters and ligatures spelled out.';
COMMENT ON MACRO fold IS 'The key of a name or term: no case, accents, Greek letters, curly quotes, long dashes or extra blanks.';

CREATE OR REPLACE MACRO is_narrowed(scope) AS contains(replace(coalesce(scope, ''), '=(any)', ''), '=');
COMMENT ON MACRO is_narrowed IS 'Whether the scope of a decision holds it to some details, target or long form.';

-- One to thirteen, three times. V and X are letters more often than numerals.
CREATE OR REPLACE MACRO numerals() AS [
    'i', 'ii', 'iii', 'iv', '5', 'vi', 'vii', 'viii', 'ix', '10', 'xi', 'xii', 'xiii',
    '1', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten', 'eleven', 'twelve', 'thirteen',
    'first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth', 'ninth', 'tenth', 'eleventh',
    'twelfth', 'thirteenth'
];
COMMENT ON MACRO numerals IS 'The words that stand for small numbers.';

-- A light stem: no plural, British spelling or numeral. It stays a readable word.
CREATE OR REPLACE MACRO stem(word) AS CASE
    WHEN list_position(numerals(), word) IS NOT NULL THEN ((list_position(numerals(), word) - 1) % 13 + 1)::VARCHAR
    WHEN length(word) < 4 THEN word
    ELSE regexp_replace(regexp_replace(regexp_replace(
        CASE
            WHEN ends_with(word, 'ae') THEN word[:-2]
            WHEN NOT ends_with(word, 's') OR word[-2:] IN ('ss', 'us', 'is') THEN word
            WHEN ends_with(word, 'ies') AND length(word) > 5 THEN word[:-4] || 'y'
            WHEN regexp_matches(word, '..(l|nd|r|n)ices$') THEN word[:-4] || 'x'
            WHEN ends_with(word, 'oses') AND length(word) > 6 THEN word[:-3] || 'is'
            WHEN regexp_matches(word, '(ss|x|sh|tch|..[^aeo]us)es$') THEN word[:-3]
            ELSE word[:-2]
        END,
        '[ao](e[a-z]{2})', '\1', 'g'), '(..[a-z]o)u(r(al)?)$', '\1\2'), '(...i)s(ed|ing|ation)$', '\1z\2')
END;
COMMENT ON MACRO stem IS 'A word without its plural ending or British spelling; a numeral as digits.';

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

CREATE OR REPLACE MACRO source_name(spelling) AS CASE regexp_replace(upper(spelling), '(_\d{4}(_\d\d)*)$', '')
    WHEN 'HP' THEN 'HPO' WHEN 'MESH' THEN 'MSH' WHEN 'UMLS_CUI' THEN 'UMLS' WHEN 'MIM' THEN 'OMIM'
    WHEN 'ORDO' THEN 'ORPHANET' WHEN 'ORPHA' THEN 'ORPHANET' WHEN 'SCTID' THEN 'SNOMEDCT_US' WHEN 'LNC' THEN 'LOINC'
    WHEN 'ICD-10-CM' THEN 'ICD10CM' WHEN 'RXCUI' THEN 'RXNORM'
    ELSE regexp_replace(upper(spelling), '(_\d{4}(_\d\d)*)$', '')
END;
COMMENT ON MACRO source_name IS 'One name for a source vocabulary, whatever its spelling or date.';
