"""Propose the spans of notes that may be names.

A span's checksum is the sum of its words', and so is a name's. Every run of words, in any order, with one
word varied or with its short forms written out, is therefore a number, and all are looked up in one join.
"""

import polars as pl
from polars import col

from cterm.annotation.tokens import COMMA, CONJUNCTION, PLAIN
from cterm.db.session import Database
from cterm.normalize.propose import as_terms

LONGEST_SPAN = 8
# Up to this many words, two of a span's may be varied.
_TWICE_VARIED = 3
SIDES = ["left", "right", "bilateral", "both"]
# These join two things, and stand for nothing else.
_LINKS = ["with", "without", "from", "no", "not", "has", "had", "was", "were", "history"]
# A coordinated span is its words from `first` to `last`, without those from `cut` up to `resume`.
SPAN = pl.Schema(
    dict.fromkeys(["first", "last", "cut", "resume", "checksum"], pl.Int64()) | {"way": pl.String()}
)


def weighed(db: Database, tokens: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tokens with their checksums, as written and with any `long_form`; and the variants of the word at
    each `place`, with the `change` that they make to a checksum and the places `since` and `until` that a
    span must cover to have them.
    """
    is_joined = (
        col("is_hyphened") & col("word").str.contains(r"^\pL") & col("word").shift().str.contains(r"\pL$")
    )
    tokens = tokens.with_columns(joined=pl.when(is_joined).then(col("word").shift() + col("word")))
    words = pl.concat([tokens["word"], tokens["long_form"], tokens["joined"]]).drop_nulls().unique().sort()
    db.put("note_forms", words.to_frame("word"))
    forms = db.run("annotation/forms")
    stems = forms["stem"].drop_nulls().unique().sort().to_frame("term")
    db.put("terms", as_terms(stems.with_columns(term_id=pl.int_range(pl.len()))))
    db.run("normalize/start")
    db.run("normalize/reading_words", concepts=int(db.meta()["concept_count"]), training=True)
    db.run("normalize/word_links", training=True)
    variants = db.run("annotation/variants").join(forms.select("word", "stem"), on="stem").drop("stem")
    tokens = (
        tokens.join(forms.drop("stem"), on="word", how="left", maintain_order="left")
        .join(
            forms.select(long_form="word", written_out="checksum"),
            on="long_form",
            how="left",
            maintain_order="left",
        )
        .join(
            forms.filter("is_known").select(joined="word", as_one="checksum"),
            on="joined",
            how="left",
            maintain_order="left",
        )
        .with_columns(
            place=pl.int_range(pl.len()),
            is_usable=~col("is_piece")
            & (
                col("is_known")
                | col("long_form").is_not_null()
                | col("word").is_in(variants["word"].implode())
                | col("as_one").is_not_null()
                | col("as_one").shift(-1).is_not_null()
            ),
            written_out=pl.coalesce("written_out", "checksum"),
        )
    )
    place, lower = col("place"), col("word").str.to_lowercase()
    swapped = (
        tokens.filter(~lower.is_in(_LINKS))
        .join(variants, on="word")
        .select("place", "change", "stands_alone", since=place, until=place)
    )
    # "Pre-auricular" may be "preauricular", and a name has no side in it: "pain in the right knee".
    joined = tokens.select(
        "place",
        change=col("as_one") - col("checksum") - col("checksum").shift(),
        stands_alone=True,
        since=place - 1,
        until=place,
    )
    sided = tokens.filter(lower.is_in(SIDES)).select(
        "place", change=-col("checksum"), stands_alone=False, since=place - 1, until=place + 1
    )
    return tokens, pl.concat([swapped, joined.drop_nulls(), sided])


def runs(tokens: pl.DataFrame) -> pl.DataFrame:
    """Every run of usable words inside one phrase, with its `checksum` as written and `written_out`."""
    is_cut = (col("link") >= COMMA) | ~col("is_usable") | ~col("is_usable").shift(fill_value=False)
    usable = tokens.with_columns(run=is_cut.cum_sum()).filter("is_usable")
    found, sums = [], usable.select("run", "checksum", "written_out", first="place")
    for size in range(LONGEST_SPAN):
        is_whole = sums["run"] == usable["run"].shift(-size)
        found.append(sums.with_columns(last=col("first") + size).filter(is_whole))
        sums = sums.with_columns(
            sums[name] + usable[name].shift(-size - 1) for name in ("checksum", "written_out")
        )
    return pl.concat(found).drop("run")


def propose_spans(
    db: Database, tokens: pl.DataFrame, variants: pl.DataFrame, *, nested: bool
) -> pl.DataFrame:
    """The spans whose checksum is a name's or a training mention's."""
    spans = runs(tokens)
    ends = ["first", "last"]
    varied = (
        spans.with_columns(place=pl.int_ranges("first", col("last") + 1))
        .explode("place")
        .join(variants, on="place")
        .filter(
            col("first") <= col("since"),
            col("until") <= col("last"),
            (col("last") > col("first")) | col("stands_alone"),
        )
    )
    short = varied.filter(col("last") - col("first") < _TWICE_VARIED).select(
        *ends, "checksum", "change", "since", "until"
    )
    twice = short.join(short, on=ends).filter(col("until") < col("since_right"))
    ways = [
        spans.select(*ends, "checksum", way=pl.lit("as written")),
        spans.filter(col("checksum") != col("written_out")).select(
            *ends, checksum="written_out", way=pl.lit("written out")
        ),
        varied.select(*ends, checksum=col("checksum") + col("change"), way=pl.lit("varied")),
        twice.select(
            *ends, checksum=col("checksum") + col("change") + col("change_right"), way=pl.lit("varied")
        ),
    ]
    found = _named(db, pl.concat(ways))
    parts = _coordinated(tokens, found.filter(col("last") > col("first")), nested)
    changes = variants.filter(col("since") == col("until"))
    varied_parts = (
        parts.with_columns(place=pl.concat_list("first", "last")).explode("place").join(changes, on="place")
    )
    parts = pl.concat(
        [parts, varied_parts.with_columns(col("checksum") + col("change")).select(parts.columns)]
    )
    return pl.concat([pl.DataFrame(schema=SPAN), found, _named(db, parts)], how="diagonal")


def _named(db: Database, spans: pl.DataFrame) -> pl.DataFrame:
    db.put("span_sums", spans.select("checksum"))
    known = db.query("SELECT DISTINCT checksum FROM bags SEMI JOIN span_sums USING (checksum)")
    return (
        spans.join(known, on="checksum", how="semi")
        .sort("checksum")
        .unique(pl.exclude("checksum"), keep="first")
    )


def _coordinated(tokens: pl.DataFrame, found: pl.DataFrame, nested: bool) -> pl.DataFrame:
    """A found span lends its end to the words before it, "hand and foot pain", and its start to those
    after it.
    """
    # The last comma of a list may have the conjunction after it.
    link = pl.when(col("link") == COMMA, "has_conjunction").then(CONJUNCTION).otherwise("link")
    links, sums = tokens.select(link).to_series().to_list(), tokens["checksum"].to_list()
    rows = []
    for first, last in found.select("first", "last").unique().rows():
        # Adjectives may also just stand in a row: "short broad thumbs".
        reach = _conjuncts(links, first, -1) or (
            [(first - 1, first - 1)] if nested and first and links[first] == PLAIN else []
        )
        for opening, closing in reach:
            for resume in range(first + 1, min(first + 2, last) + 1):
                rows.append((opening, last, closing + 1, resume))
        for opening, closing in _conjuncts(links, last + 1, 1):
            rows += [(first, closing, cut, opening) for cut in range(max(first + 1, last - 1), last + 1)]
    spans = [
        (a, z, cut, resume, sum(sums[a:cut]) + sum(sums[resume : z + 1]), "coordinated")
        for a, z, cut, resume in rows
    ]
    return pl.DataFrame(spans, SPAN, orient="row")


def _conjuncts(links: list[int], edge: int, step: int) -> list[tuple[int, int]]:
    """The first and last places of the items of one or two words that a list has on one side of an edge."""
    items: list[tuple[int, int]] = []
    while 0 < edge < len(links) and links[edge] in (CONJUNCTION, COMMA) and len(items) < 8:
        near = edge if step > 0 else edge - 1
        items.append((near, near))
        edge += step
        if 0 < edge < len(links) and links[edge] == PLAIN:
            items.append((edge - 1, edge))
            edge += step
    # Commas alone list whole things.
    places = range(min(min(items)[0], edge), max(max(items)[1], edge) + 2) if items else ()
    return items if any(links[place] == CONJUNCTION for place in places if 0 <= place < len(links)) else []
