"""The units of review in a job: each term with its details, target and long form."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl
from polars import col

from cterm.api.job import Job
from cterm.api.normalizer import Normalizer
from cterm.files.results import STATUS
from cterm.files.terms import QUESTION, Batch
from cterm.normalize.concept_codes import concept_codes
from cterm.normalize.scope import NONE, PARTS, Scope
from cterm.normalize.targets import prefixed_codes
from cterm.settings import MAX_TERM_LENGTH
from cterm.text.words import fold

IS_OPEN = col("status").is_in(["broader", "narrower", "related", "doubtful", "unmatched"]) & (
    col("stage").ne_missing("reviewed")
)
SUGGESTION = (
    "concept_ids",
    "name",
    "relation",
    "unmatched_words",
    "candidates",
    "confidence",
    "evidence",
    "codes",
)
_CONTEXT_SHOWN = 150  # characters on each side of the term


def distinct_terms(job: Job, answers: Iterable[tuple[Batch, pl.DataFrame]]) -> pl.DataFrame:
    """One result for each `key` and `unit`, with how many `rows` have it and how many are `open_rows`.

    `question` is that of its commonest spelling, and PARTS are the scope of a decision on it. The terms with
    most rows to review come first.
    """
    spellings, alike = pl.DataFrame(), ("term", *PARTS, "is_open")
    for batch, results in answers:
        part = _spellings(job, batch.mentions, results)
        spellings = (
            pl.concat([spellings, part] if spellings.width else [part])
            .with_columns(col("rows").sum().over(alike))
            .unique(alike, keep="first", maintain_order=True)
        )
    rows = [Scope.of_row(*each) for each in spellings.select(PARTS).rows()]
    terms = (
        spellings.with_columns(
            key=pl.Series(map(fold, spellings["term"]), dtype=pl.String),
            unit=pl.Series([each.key for each in rows], dtype=pl.String),
        )
        .filter(col("key") != "")
        .sort("is_open", "rows", "term", descending=[True, True, False], maintain_order=True)
        .with_columns(
            col("rows").sum().over("key", "unit"),
            open_rows=(col("rows") * col("is_open")).sum().over("key", "unit"),
        )
        .unique(["key", "unit"], keep="first", maintain_order=True)
        .sort("open_rows", "rows", "key", "unit", descending=[True, True, False, False])
        .drop("is_open")
        .with_row_index("place")
    )
    terms = with_suggestions(_told_apart(terms), job.normalizer)
    if "context" not in terms["question"].struct.fields:
        return terms
    return terms.with_columns(context=_excerpt(col("question").struct.field("context")))


def answers_to(terms: pl.DataFrame, normalizer: Normalizer) -> pl.DataFrame:
    """The result of each term's `question`, with its `status` and its `codes`."""
    questions = terms["question"].struct.unnest()
    cells = questions.get_column("to", default=pl.Series([], dtype=pl.String)).drop_nulls()
    targets = normalizer.row_targets(dict.fromkeys(cells, "The column of targets"))
    return normalizer.submit(questions, targets)().with_columns(STATUS, codes=prefixed_codes(targets.sources))


def with_suggestions(terms: pl.DataFrame, normalizer: Normalizer) -> pl.DataFrame:
    """Give the doubtful terms their best candidates as their concepts, and the unmatched ones none."""
    # With no threshold, a doubtful answer keeps all its parts, its relation and its unmatched words.
    doubtful = terms.filter(status="doubtful")
    eager = answers_to(doubtful, normalizer.varied(min_confidence=0)).select(SUGGESTION)
    terms = pl.concat([terms.filter(col("status") != "doubtful"), doubtful.with_columns(*eager)])
    # An implausible candidate would only invite a careless accept.
    plausible = pl.when(col("status") != "unmatched").then(col("concept_ids", "candidates"))
    return terms.with_columns(plausible).sort("place")


def sources_of(target: str | None) -> tuple[str, ...]:
    """Those in a unit's `target`."""
    return tuple(each for each in (target or "").split("|") if each not in ("", NONE))


def with_candidate_codes(job: Job, terms: pl.DataFrame) -> pl.DataFrame:
    """Add `candidate_codes`: the target codes of each candidate."""
    listed = terms.select("place", "target", "candidates").explode("candidates").drop_nulls("candidates")
    coded = [
        part.select("place", candidate_codes=concept_codes(job.db, part, sources_of(target)))
        for (target,), part in listed.unnest("candidates").group_by("target")
    ]
    none = listed.clear().select("place", candidate_codes=pl.lit(None, pl.String))
    codes = pl.concat([none, *coded]).group_by("place").agg("candidate_codes")
    return terms.join(codes, on="place", how="left", maintain_order="left")


def _spellings(job: Job, mentions: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Without a column of contexts, a long form follows from the term, and is no part of the unit."""
    blank = pl.repeat(None, mentions.height, dtype=pl.String, eager=True)
    targets = job.targets.meant(mentions.get_column("to", default=blank))
    return results.select(
        mentions["term"],
        *SUGGESTION[:-1],
        "status",
        "stage",
        codes=prefixed_codes(job.targets.sources),
        question=mentions.select(name for name in QUESTION if name in mentions.columns).to_struct(),
        details=mentions.get_column("details", default=blank),
        target=targets.str.replace_all(",", "|").replace("", None),
        long_form="long_form" if "context" in mentions.columns else blank,
        rows=pl.lit(1, pl.Int64),
        is_open=IS_OPEN,
    ).filter(col("term").str.len_chars() <= MAX_TERM_LENGTH)


def _told_apart(terms: pl.DataFrame) -> pl.DataFrame:
    """Close a part in which another unit of the term has more, so that no decision reaches that unit."""
    units: dict[str, list[Scope]] = defaultdict(list)
    rows = terms.filter(col("key").is_duplicated()).select("place", "key", *PARTS).rows()
    for _, key, *cells in rows:
        units[key].append(Scope.of_row(*cells))
    closed = []
    for place, key, *cells in rows:
        own = Scope.of_row(*cells)
        for at, part in enumerate(own):
            if (at == 0 or not part) and any(part < other[at] for other in units[key]):
                cells[at] = f"{cells[at]}|{NONE}" if part else NONE
        closed.append((place, *cells))
    schema = terms.select("place", *PARTS).schema
    return terms.update(pl.DataFrame(closed, schema, orient="row"), on="place")


def _excerpt(context: pl.Expr) -> pl.Expr:
    """The reviewer needs the words around the term, not the whole note."""
    before = context.str.to_lowercase().str.split(col("term").str.to_lowercase())
    start = (
        pl.when(before.list.len() > 1).then(before.list.first().str.len_chars().cast(pl.Int64)).otherwise(0)
    )
    length = col("term").str.len_chars() + 2 * _CONTEXT_SHOWN
    return context.str.slice((start - _CONTEXT_SHOWN).clip(0), length)
