"""Tables 2 to 6 of Kate (2021), each row a run of the normalizer with some part switched off."""

import logging
from dataclasses import replace
from functools import cache

import polars as pl

from cterm.db.session import Database
from cterm.evaluation.measures import MEASURES, percent
from cterm.evaluation.outcomes import ALL_CANDIDATES, answer
from cterm.settings import PAPER_STAGES, STAGES, Settings

log = logging.getLogger("cterm")

DISAMBIGUATION = "Disambiguation (Table 6)"

_BEST = Settings(min_confidence=0.0, top=ALL_CANDIDATES)
_EXACT = replace(_BEST, stages=("exact",))
_EDIT = replace(_BEST, stages=("exact", "edit"))
_SUBCONCEPT = replace(_BEST, stages=("exact", "subconcept"))
_PAPER = replace(_BEST, stages=PAPER_STAGES)

_TABLES = {
    "Exact matching (Table 2)": {
        "training data and vocabulary": _EXACT,
        "training data only": replace(_EXACT, exact_origins=("training",)),
        "vocabulary only": replace(_EXACT, exact_origins=("vocabulary",)),
    },
    "Edit patterns, after exact matching (Table 3)": {
        "all patterns": _EDIT,
        "character patterns only": replace(_EDIT, pattern_units=("char",)),
        "word patterns only": replace(_EDIT, pattern_units=("word",)),
        "vocabulary patterns only": replace(_EDIT, pattern_origins=("vocabulary", "starter")),
        "training patterns only": replace(_EDIT, pattern_origins=("training",)),
    },
    "Subconcepts, after exact matching (Table 4)": {
        "without edit patterns": _SUBCONCEPT,
        "with edit patterns": _PAPER,
    },
    "Training data (Table 5)": {
        "no training data": replace(_PAPER, use_training=False),
        "with training data": _PAPER,
    },
}


def ablate(db: Database, gold: pl.DataFrame, types: tuple[str, ...]) -> pl.DataFrame:
    """`table`, `system`, `strict` and `any` for each run, at a minimum confidence of 0."""
    log.info("Running the ablations")

    @cache
    def run(settings: Settings) -> pl.DataFrame:
        return answer(db, gold, replace(settings, types=types)).select(*MEASURES, "rank", "gold_ids")

    runs = [(table, name, run(each)) for table, rows in _TABLES.items() for name, each in rows.items()]
    for settings in (_EXACT, _EDIT, _SUBCONCEPT, _PAPER):
        stages = ",".join(settings.stages)
        runs += [
            (DISAMBIGUATION, f"{stages}: none", run(replace(settings, disambiguation="none"))),
            (DISAMBIGUATION, f"{stages}: learned", run(settings)),
            (DISAMBIGUATION, f"{stages}: oracle", _by_oracle(run(settings))),
        ]
    # A vocabulary's own type may hold a comma. Such a one can only be asked for alone.
    own = pl.col("gold_types").list
    asked = pl.when(own.join("").str.contains(",")).then(own.first()).otherwise(own.join(","))
    typed = gold.with_columns(types=asked.replace("", None))
    runs += [
        (DISAMBIGUATION, f"{','.join(PAPER_STAGES)}: semantic type given", answer(db, typed, _PAPER)),
        ("Past the paper", "all stages, no training data", run(replace(_BEST, use_training=False))),
        ("Past the paper", "all stages", run(replace(_BEST, stages=STAGES))),
    ]
    rows = [(table, name, *(percent(scored[each]) for each in MEASURES)) for table, name, scored in runs]
    schema = {"table": pl.String, "system": pl.String, **dict.fromkeys(MEASURES, pl.Float64)}
    return pl.DataFrame(rows, schema, orient="row")


def _by_oracle(scored: pl.DataFrame) -> pl.DataFrame:
    """The scores if a gold id were chosen whenever it is a candidate. One choice is never a composite."""
    proposed = pl.col("rank").is_not_null()
    return scored.with_columns(
        strict=pl.col("strict") | (proposed & (pl.col("gold_ids").list.len() == 1)),
        any=pl.when(pl.col("any").is_not_null()).then(proposed),
    )
