"""Generate a release shaped like a full UMLS, from the words and semantic types of a real one.

A concept has two or three names on average. Most have one, and about one in 1,000 has a hundred or more.
The first is a real name with a word replaced. The others vary it by word swaps, plurals, inversions,
hyphens, capitals and endings such as NOS. A word has the same substitutes in every concept, so there
are patterns to learn. The same seed gives the same rows, and a smaller release is the start of a larger.
"""

import duckdb
from measuring import mrconso

from cterm.db.session import literal

MATERIAL = r"""
CREATE MACRO draw(what, n) AS (hash(getvariable('seed') || ' ' || what) % n::UBIGINT)::BIGINT;
CREATE MACRO rrf(path) AS TABLE
    FROM read_csv(path, sep = '|', header = false, quote = '', all_varchar = true, names = ['id', 'second']);

CREATE TABLE real_names AS
SELECT DISTINCT id, lower(column14) AS name FROM rrf(getvariable('names')) WHERE length(column14) <= 100;

CREATE TABLE models AS
SELECT row_number() OVER (ORDER BY id) - 1 AS model, string_split(name, ' ') AS words, tui
FROM (SELECT id, arg_min(name, (hash(name), name)) AS name FROM real_names GROUP BY id)
JOIN (SELECT id, min(second) AS tui FROM rrf(getvariable('types')) GROUP BY id) USING (id);

-- With repeats, so that a drawn word is as frequent as in the real names.
CREATE TABLE tokens AS
SELECT row_number() OVER (ORDER BY word) - 1 AS token, word
FROM (SELECT unnest(words) AS word FROM models) WHERE regexp_full_match(word, '[a-z]{3,}');

-- As a subquery in a join's condition, such a count would make the join a cross product.
SET VARIABLE models = (SELECT count(*) FROM models);
SET VARIABLE tokens = (SELECT count(*) FROM tokens);

-- The words that really replace one another, at the start or the end of synonyms.
CREATE MACRO holes_at(hole) AS TABLE
    SELECT id, regexp_extract(name, hole) AS word, hash(regexp_replace(name, hole, '_')) AS rest
    FROM real_names WHERE name LIKE '% %' AND word <> '';
CREATE TABLE swaps AS
WITH holes AS (
    FROM holes_at('^[a-z]{3,}\b') UNION ALL FROM holes_at('\b[a-z]{3,}$')
), pairs AS (
    SELECT a.word, b.word AS other, count(*) AS times
    FROM holes a JOIN holes b USING (id, rest) WHERE a.word <> b.word GROUP BY ALL
)
SELECT word, list(other ORDER BY times DESC, other)[:3] AS others FROM pairs GROUP BY word;
"""

# As many concepts as names are drawn, which is always enough, and the surplus is cut off at the end.
GENERATE = """
CREATE OR REPLACE TABLE concepts AS
WITH drawn AS (
    SELECT range AS concept, draw('model ' || range, getvariable('models')) AS model,
        least(800, floor(pow((1 + draw('size ' || range, 1000000)) / 1e6, -1 / 1.4)))::INT AS size
    FROM range(getvariable('count'))
), places AS (
    -- A concept with many names needs enough words to vary.
    SELECT *, 1 + draw('place ' || concept, len(words)) AS replaced,
        unnest(generate_series(1, greatest(len(words), 2, ceil(log10(size) * 1.7)::INT))) AS place
    FROM drawn JOIN models USING (model)
), filled AS (
    SELECT concept, size, tui, place,
        if(place = replaced OR place > len(words), tokens.word, words[place]) AS word
    FROM places
    JOIN tokens ON token = draw(concat_ws(' ', 'word', concept, place), getvariable('tokens'))
)
SELECT concept, size, tui, list(list_prepend(word, coalesce(others, [])) ORDER BY place) AS choices
FROM filled LEFT JOIN swaps USING (word) GROUP BY ALL;

CREATE OR REPLACE TABLE generated AS
WITH numbered AS (
    SELECT *, unnest(range(size)) AS variant FROM concepts
), swapped AS (
    SELECT concept, tui, variant, concept || ' ' || variant AS tag,
        list_transform(choices, lambda choice, place:
            if(variant > 0 AND draw(concat_ws(' ', 'swap', tag, place), 5) < 2,
               choice[-1 - draw(concat_ws(' ', 'for', tag, place), greatest(len(choice) - 1, 1))], choice[1])
        ) AS words
    FROM numbered
), varied AS (
    SELECT concept, tui, variant, tag,
        array_to_string(words[:-2], ' ') AS front,
        CASE WHEN variant = 0 OR draw('plural ' || tag, 4) > 0 THEN words[-1]
             WHEN words[-1] LIKE '%s' THEN words[-1][:-2]
             WHEN words[-1] LIKE '%y' THEN words[-1][:-2] || 'ies'
             ELSE words[-1] || 's' END AS head,
        CASE if(variant = 0, -1, draw('order ' || tag, 10))
             WHEN 0 THEN head || ', ' || front
             WHEN 1 THEN head || ' of ' || front
             WHEN 2 THEN array_to_string(list_reverse(list_append(words[:-2], head)), ', ')
             WHEN 3 THEN front || '-' || head
             ELSE front || ' ' || head END AS ordered,
        concat(ordered, [' NOS', ', NOS', ', unspecified', ' (disorder)', ' (finding)']
            [if(variant = 0, 0, 1 + draw('ending ' || tag, 15))]) AS ended,
        if(variant > 0 AND draw('case ' || tag, 8) = 0, upper(ended), upper(ended[1]) || ended[2:]) AS name
    FROM swapped
)
SELECT concept, tui, name, min(variant) AS variant FROM varied GROUP BY ALL
ORDER BY concept, variant LIMIT getvariable('count');
"""

NAMES = """
SELECT printf('C%07d|ENG|%s||PF||Y|A%07d-%d||||GENERATED|%s|%d|%s|0|N||',
    concept, if(variant = 0, 'P', 'S'), concept, variant, if(variant = 0, 'PT', 'SY'), concept, name)
FROM generated ORDER BY concept, variant
"""
TYPES = "SELECT DISTINCT printf('C%07d|%s||%s|||', concept, tui, tui) FROM generated ORDER BY ALL"
SHAPE = """
SELECT sum(names), count(*), count(*) FILTER (names >= 100), max(names)
FROM (SELECT count(*) AS names FROM generated GROUP BY concept)
"""


def generate(real, folders, seed=0):
    """Write a release for each {number of names: folder}.

    Returns for each its names, its concepts, those with 100 names or more, and the most names of one.
    """
    shapes = []
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        values = {"seed": seed, "names": mrconso(real), "types": next(real.glob("MRSTY.RRF*"))}
        for name, value in values.items():
            db.execute(f"SET VARIABLE {name} = {literal(value)}")
        db.execute(MATERIAL)
        for count, folder in folders.items():
            folder.mkdir(parents=True, exist_ok=True)
            db.execute(f"SET VARIABLE count = {count:d}; {GENERATE}")
            for file, query in {"MRCONSO.RRF": NAMES, "MRSTY.RRF": TYPES}.items():
                db.execute(f"COPY ({query}) TO {literal(folder / file)} (FORMAT csv, HEADER false, QUOTE '')")
            shapes.append(db.execute(SHAPE).fetchone())
    return shapes
