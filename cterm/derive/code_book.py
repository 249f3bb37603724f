"""Pack ICD-10-CM's index and tabular list into the tables that the coder looks its keys up in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import numpy as np
import polars as pl
from polars import col

from cterm.db.session import Database
from cterm.derive.entries import MainTerms, index_entries, note_entries, read_lines, references
from cterm.normalize.coding.book import FIELD, PLACE_BITS, WHOLE_SHARE, Entry, Reference
from cterm.normalize.coding.wordings import NOT, read_wording
from cterm.records import SEPARATOR
from cterm.resources import resource
from cterm.text.spelling import shared_start

_PARTS = ("diseases", "neoplasms", "drugs", "causes")
_CODE = r"[A-Z]\d\w(?:\.\w{1,4})?"
_RANGE = re.compile(rf"\b({_CODE})(?:\.?-\s?({_CODE}))?")
# Two words are a swap if so many entries have one code with either, and few have another.
_PAIR = ["stem", "stem_right"]
_SWAP_SUPPORT, _SWAP_SHARE = 4, 0.85


def derive_classification(db: Database) -> None:
    """List ICD-10-CM's codes."""
    db.run("coding/classification")


def derive_code_book(db: Database) -> None:
    """Fill the coder's tables. What the database lacks of the index and the notes is the starter's."""
    titles = dict(db.query("SELECT code, title FROM classification ORDER BY code").rows())
    if not titles:
        return
    numbers = {category: number for number, category in enumerate(sorted({code[:3] for code in titles}))}
    notes = _own_or_borrowed(db, "code_notes", pl.lit(True))
    entries = [
        Entry(code, "title", title, read_wording(title)) for code, title in titles.items() if len(code) < 8
    ]
    entries += note_entries(notes.filter(col("code").is_in(list(titles)) | (col("kind") != "includes")))
    cross_references: list[Reference] = []
    parts = {part: read_lines(_own_or_borrowed(db, "index_terms", col("part") == part)) for part in _PARTS}
    main_terms = MainTerms(parts["diseases"] + parts["neoplasms"])
    for part, lines in parts.items():
        entries += index_entries(part, lines, MainTerms(lines) if part == "causes" else main_terms, numbers)
        cross_references += references(lines, titles)
    # An Excludes note takes its place's words for granted, so the index's own line for its words goes first.
    indexed = {each.wording.required for each in entries if each.source == "diseases"}
    entries = [each for each in entries if each.source != "excludes" or each.wording.required not in indexed]
    kept: dict[object, Entry] = {}
    for entry in entries:
        if entry.code[:3] in numbers and entry.wording.required:
            kept.setdefault((entry.code, entry.source, entry.wording, entry.is_combination), entry)
    by_id = {
        numbers[category] << PLACE_BITS | place: entry
        for category, own in groupby(sorted(kept.values(), key=_place), lambda each: each.code[:3])
        for place, entry in enumerate(own)
    }
    rows = [(entry_id, each.code, each.path, each.packed()) for entry_id, each in by_id.items()]
    db.append("entry_rows", pl.DataFrame(rows, ["entry_id", "code", "path", "facts"], orient="row"))
    learned = db.query("SELECT old_text AS stem, new_text AS stem_right FROM word_swaps WHERE unit = 'word'")
    db.append("entry_words", _word_rows(by_id, cross_references, learned))
    db.append(
        "category_rows",
        pl.DataFrame(list(_category_rows(titles, notes)), ["category", "codes"], orient="row"),
    )


def _place(entry: Entry) -> tuple[str, int, str]:
    """The plainest of a category come first, and so are proposed first of those that are equally near."""
    denied = sum(each.startswith(NOT) for each in entry.wording.optional)
    return entry.code[:3], len(entry.wording.required) + denied + entry.wording.is_other, entry.code


def _own_or_borrowed(db: Database, table: str, wanted: pl.Expr) -> pl.DataFrame:
    own = db.query(f"FROM {table}").filter(wanted)
    rows = (
        own if own.height else pl.read_parquet(resource("data", "starter", f"{table}.parquet")).filter(wanted)
    )
    return rows.sort("place")


def _word_rows(
    entries: dict[int, Entry], cross_references: list[Reference], learned: pl.DataFrame
) -> pl.DataFrame:
    """Each stem's weight, its entries, the cross-references that it is the rarest word of, and its swaps."""
    rows = [
        (entry_id, entry.code, slot, stem)
        for entry_id, entry in entries.items()
        for slot, stems in (*enumerate(entry.wording.required), (-1, entry.stems - entry.required))
        for stem in stems
        if not stem.startswith(NOT)
    ]
    uses = pl.DataFrame(rows, ["entry_id", "code", "slot", "stem"], orient="row")
    categories = (col("entry_id") // (1 << PLACE_BITS)).filter(col("slot") >= 0).n_unique()
    rarity = uses.group_by("stem").agg(weight=(2 + 2000 / (categories + 3)).log().round(2))
    weights = defaultdict(lambda: 6.5, rarity.rows())
    anchored = defaultdict(list)
    for each in dict.fromkeys(cross_references):
        for stem in max(each.required, key=lambda stems: min(weights[stem] for stem in stems)):
            anchored[stem].append(each.packed())
        for stem in (stem for stems in each.required for stem in stems):
            weights[stem] += 0
    slot = col("weight").min().over("entry_id", "slot") * (col("slot") >= 0)
    whole = (slot / pl.len().over("entry_id", "slot")).sum().over("entry_id")
    share = (WHOLE_SHARE * slot / whole).round(6).ceil().cast(pl.Int64)
    postings = (
        uses.join(rarity, on="stem")
        .with_columns(posting=col("entry_id") * 256 + col("slot") % 4 * 64 + share)
        .sort("stem", "posting")
        .group_by("stem")
        .agg("posting")
    )
    packed = {stem: np.diff(each, prepend=0).astype("<u4").tobytes() for stem, each in postings.iter_rows()}
    swaps, contrasts = _swaps(uses, learned)
    return pl.DataFrame(
        [
            (
                stem,
                weight,
                packed.get(stem, b""),
                SEPARATOR.join(anchored[stem]),
                swaps.get(stem, ""),
                contrasts.get(stem, ""),
            )
            for stem, weight in sorted(weights.items())
        ],
        ["stem", "weight", "postings", "cross_references", "swaps", "contrasts"],
        orient="row",
    )


def _swaps(uses: pl.DataFrame, learned: pl.DataFrame) -> tuple[dict[str, str], dict[str, str]]:
    """For each stem, those that lead to the same code in its place, and the `learned` ones that do not."""
    words = uses.filter(col("slot") >= 0).group_by("entry_id", "code", "slot").agg(col("stem").min())
    own = col("stem").hash(0) // 64
    holes = (
        words.with_columns(hole=own.sum().over("entry_id") - own)
        .filter(col("hole") > 0)
        .select("hole", "code", "stem")
        .unique()
    )
    # Many words with one code are a list of sites or drugs, and no synonyms.
    few = holes.filter(pl.len().over("hole", "code") <= 3)
    pairs = few.join(few, on=["hole", "code"]).filter(col("stem") != col("stem_right"))
    likely = pairs.group_by(_PAIR).agg(same=col("hole").n_unique()).filter(col("same") >= _SWAP_SUPPORT)
    both = (
        pl.concat([likely.select(_PAIR), learned])
        .unique()
        .join(holes, on="stem")
        .join(holes.rename({"stem": "stem_right"}), on=["hole", "stem_right"])
        .group_by(*_PAIR, "hole")
        .agg(
            is_same=(col("code") == col("code_right")).any(),
            is_near=(col("code").str.head(3) == col("code_right").str.head(3)).any(),
        )
        .group_by(_PAIR)
        .agg(col("is_same", "is_near").mean(), pl.len())
    )
    found = (
        both.join(likely, on=_PAIR).filter(col("is_same") >= _SWAP_SHARE),
        both.filter(col("is_near") < 0.4, col("len") > 2),
    )
    swaps, contrasts = (
        dict(each.group_by("stem").agg(col("stem_right").sort().str.join(" ")).rows()) for each in found
    )
    return swaps, contrasts


def _category_rows(titles: dict[str, str], notes: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """Each category's codes with their notes. A category also has those of its block and its chapter."""
    instructions, defaults = defaultdict(list), set()
    categories = sorted({code[:3] for code in titles})
    for code, kind, note in notes.select("code", "kind", "note").iter_rows():
        if kind == "includes":
            parent = read_wording(titles.get(code[:-1].rstrip("."), "")).stems
            if note.endswith(" NOS") and not any(map(parent.isdisjoint, read_wording(note).required)):
                defaults.add(code)
        elif kind != "excludes2" and (ranges := _RANGE.findall(note)):
            first, _, last = code.partition("-")
            for each in [each for each in categories if first <= each <= last] if last else [code]:
                instructions[each].append(
                    " ".join([kind, *("-".join(filter(None, ends)) for ends in ranges)])
                )
    extensions = defaultdict(list)
    for code, title in titles.items():
        if len(code) == 8 and (
            base := next(filter(titles.__contains__, (code[:7], code[:6], code[:5], code[:3])), "")
        ):
            extensions[base].append(code[7] + title[len(shared_start([title, titles[base]])) :].lstrip(", "))
    for category, codes in groupby(titles, lambda code: code[:3]):
        lines, lists = [], {"": ""}
        for code in (code for code in codes if len(code) < 8):
            listed = "".join(FIELD + each for each in extensions[code])
            if listed not in lists:
                lists[listed] = str(len(lists) - 1)
                lines.append(listed)
            facts = code, titles[code], "1" * (code in defaults), lists[listed], ";".join(instructions[code])
            lines.append(FIELD.join(facts))
        yield category, SEPARATOR.join(lines)
