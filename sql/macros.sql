-- Define folding and word splitting, once, as macros stored in the file.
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
COMMENT ON MACRO fold IS 'The key of a name or term: no case, accents, Greek letters, curly quotes, long dashes or extra blanks.';

-- "a" is dropped only where it must be an article, and a hyphen only between words, so that
-- "hepatitis a" and "rh-" keep their meaning. < and > stay before a number for the same reason.
CREATE OR REPLACE MACRO loosen(key) AS trim(regexp_replace(regexp_replace(regexp_replace(regexp_replace(
    key,
    '(^| (?:of|in|on|with|to|for) )(?:(?:an?|the|his|her|your|any|this|that|these|patient(?:''s)?) )+', '\1', 'g'),
    '''[sd]\b|''|[<>]( ?\pL)', '\1', 'g'),
    '(\pL)-([\pL\d])|(\d)-(\pL)', '\1\3 \2\4', 'g'),
    '  +', ' ', 'g'), ' ');
COMMENT ON MACRO loosen IS 'A key without articles, possessives and hyphens: the second try when the key itself misses.';

-- A light stem: no plural, British spelling or Roman numeral. It stays a readable word.
CREATE OR REPLACE MACRO stem(word) AS CASE
    WHEN strlen(word) <= 4 AND word IN ('i', 'ii', 'iii', 'iv', 'vi', 'vii', 'viii', 'ix', 'xi', 'xii', 'xiii')
        THEN list_position(
            ['i', 'ii', 'iii', 'iv', 'v', 'vi', 'vii', 'viii', 'ix', 'x', 'xi', 'xii', 'xiii'], word
        )::VARCHAR
    WHEN strlen(word) < 4 THEN word
    ELSE regexp_replace(regexp_replace(regexp_replace(
        CASE
            WHEN ends_with(word, 'ae') THEN word[:-2]
            WHEN NOT ends_with(word, 's') OR word[-2:] IN ('ss', 'us', 'is') THEN word
            WHEN ends_with(word, 'ies') AND strlen(word) > 5 THEN word[:-4] || 'y'
            WHEN ends_with(word, 'oses') AND strlen(word) > 6 THEN word[:-3] || 'is'
            WHEN regexp_matches(word, '(ss|x|sh|tch|..[^aeo]us)es$') THEN word[:-3]
            ELSE word[:-2]
        END,
        '[ao](e[a-z]{2})', '\1', 'g'), '(..[a-z]o)u(r(al)?)$', '\1\2'), '(...i)s(ed|ing|ation)$', '\1z\2')
END;
COMMENT ON MACRO stem IS 'A word without its plural ending or British spelling; a Roman numeral as digits.';

-- Signs that carry meaning (rh+, rh-, 5%, <2) are words; other punctuation is not.
CREATE OR REPLACE MACRO split_words(key) AS regexp_extract_all(
    regexp_replace(regexp_replace(key, '''s\b|''', '', 'g'), '([\pL\d(])-($|\)| [^aot])', '\1 − \2', 'g'),
    '\d*\.\d+|\d+|\pL+|[+−%<>≤≥]'
);
COMMENT ON MACRO split_words IS 'The words of a key, with numbers and signs apart.';

CREATE OR REPLACE MACRO is_function_word(word) AS
    word IN ('of', 'the', 'in', 'to', 'for', 'on', 'at', 'by', 'an', 'is', 'are', 'his', 'her', 'nos', 'and');
COMMENT ON MACRO is_function_word IS 'Whether a word adds nothing to the meaning of a name.';
