"""Write an evaluation as one HTML page that loads nothing else."""

import math
from pathlib import Path

import jinja2
import polars as pl

from cterm.evaluation.ablation import DISAMBIGUATION
from cterm.evaluation.measures import commonest_errors
from cterm.evaluation.result import Evaluation
from cterm.evaluation.text import cell, span

_ERRORS = 40


def render_report(evaluation: Evaluation) -> str:
    """The page. Every value is escaped, and the charts are inline SVG."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cell"] = cell
    curve = evaluation.curve.drop_nulls("precision")
    return environment.get_template("report.html").render(
        **evaluation.to_dict(),
        span=span,
        errors=commonest_errors(evaluation.outcomes, _ERRORS).to_dicts(),
        points=curve.to_dicts(),
        least_precision=_axis_start(curve["precision"], 5),
        least_coverage=_axis_start(curve["coverage"], 25),
        disambiguation=_disambiguation(evaluation.ablations),
    )


def _axis_start(percentages: pl.Series, step: int) -> int:
    """A round number under all the values."""
    return max(0, step * (math.ceil(min(percentages, default=0) / step) - 1))


def _disambiguation(ablations: pl.DataFrame | None) -> dict[str, dict[str, float]]:
    """`strict` for each set of stages and each way of choosing: the paper's Figure 4."""
    found: dict[str, dict[str, float]] = {}
    if ablations is not None:
        for system, strict in ablations.filter(table=DISAMBIGUATION).select("system", "strict").rows():
            stages, _, way = system.partition(": ")
            found.setdefault(stages, {})[way] = strict
    return found
