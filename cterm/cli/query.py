"""cterm query"""

import sys
from typing import Annotated

import typer

from cterm.api.normalizer import Normalizer
from cterm.cli.common import DbOption
from cterm.files.output import write_batches


def query(
    terms: Annotated[list[str], typer.Argument(help="The terms.")],
    db: DbOption = None,
    context: str | None = None,
    stages: str | None = None,
    min_confidence: float | None = None,
    format: str = "jsonl",
) -> None:
    """Map terms to concepts."""
    with Normalizer(db, stages=stages, min_confidence=min_confidence) as normalizer:
        write_batches([normalizer.normalize_batch(terms, [context] * len(terms))], sys.stdout.buffer, format)
