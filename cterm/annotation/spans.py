"""Propose the spans of notes that may be names.

A span's checksum is the sum of its words', and so is a name's. Every run of words, in any order, with one
word varied or with its short forms written out, is therefore a number, and all are looked up in one join.
"""

import polars as pl
from polars import col

from cterm.annotation.tokens import COMMA, CONJUNCTION, PLAIN
from cterm.db.session import Database
from cterm.normalize.links import spell, swap_links
from cterm.normalize.tables import Word, tables_of
from cterm.text import markers
from cterm.text.spelling import is_spelled
from cterm.text.words import checksum, fold, stem_checksum, stems

LONGEST_SPAN = 8
_VARIANTS = 6
# Up to this many words, two of a span's may be varied.
_TWICE_VARIED = 3
SIDES = [*markers.SIDES, "both"]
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
    forms, variants = _forms(db, words.to_list())
    tokens = (
        tokens.join(forms, on="word", how="left", maintain_order="left")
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


def _forms(db: Database, words: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each word's checksum and whether it is known; and what the few stems that may stand for it change."""
    tables, stemmed = tables_of(db), {word: stems(fold(word)) for word in words}
    known = tables.words(stem for each in stemmed.values() for stem in each)
    single = {word: known[each[0]] for word, each in stemmed.items() if len(each) == 1 and len(each[0]) > 2}
    spell((each for each in single.values() if is_spelled(each.stem)), tables)
    forms = [
        (word, checksum(each), all(known[stem].is_known for stem in each)) for word, each in stemmed.items()
    ]
    variants = [(word, *variant) for word, each in single.items() for variant in _variants(each)]
    return (
        pl.DataFrame(forms, {"word": pl.String, "checksum": pl.Int64, "is_known": pl.Boolean}, orient="row"),
        pl.DataFrame(
            variants, {"word": pl.String, "change": pl.Int64, "stands_alone": pl.Boolean}, orient="row"
        ),
    )


def _variants(word: Word) -> list[tuple[int, bool]]:
    """Alone, only a long word is taken for a slip."""
    links = [*swap_links(word).items(), *(word.look_alikes or {}).items()]
    best = dict(sorted(links, key=lambda each: each[1].similarity))
    near = sorted(
        (-similarity, other, kind)
        for other, (kind, similarity) in best.items()
        if kind in ("swap", "form", "slip", "typo", "ending") and similarity >= 0.72 and word.stem[-1] > "9"
    )
    return [
        (
            stem_checksum(other) - word.checksum,
            len(word.stem) >= 8
            and (kind in ("slip", "typo") or (kind == "form" and word.stem[:4] == other[:4])),
        )
        for _, other, kind in near[:_VARIANTS]
    ]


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


def named_checksums(db: Database, checksums: pl.Series) -> pl.Series:
    """Those of some checksums that are a name's or a training mention's."""
    tables, distinct = tables_of(db), checksums.unique().to_numpy()
    names = tables.names(distinct[tables.filter.holds(distinct)].tolist())
    return pl.Series("checksum", [each for each in names if each and names[each]], pl.Int64)


def _named(db: Database, spans: pl.DataFrame) -> pl.DataFrame:
    known = named_checksums(db, spans["checksum"]).to_frame()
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
