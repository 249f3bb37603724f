"""Fit the models that choose senses: the classifier, the context profiles and the CRF."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cterm.db.session import Database
from cterm.shortforms import crf
from cterm.shortforms.choosing import FREQUENT, classifier_features
from cterm.shortforms.context import Context
from cterm.shortforms.fitting import fit_softmax
from cterm.shortforms.forms import form_key

WEIGHT = pl.Schema(
    {"model": pl.String(), "label": pl.String(), "feature": pl.String(), "weight": pl.Float64()}
)
_PENALTY = 0.1
_SMALLEST_WEIGHT = 0.01


class _Example(NamedTuple):
    key: str
    label: str
    short_form: str
    before: str
    after: str

    def context(self) -> Context:
        return Context.between(self.before, self.short_form, self.after)


def fit_models(db: Database, labelled: pl.DataFrame) -> None:
    """Fill `sense_weights` from `note_words` and examples: short_form, label, text_before, text_after."""
    examples = [
        _Example(form_key(form), label, form, before, after)
        for form, label, before, after in labelled.select(
            "short_form", "label", "text_before", "text_after"
        ).iter_rows()
    ]
    labels: dict[str, dict[str, int]] = defaultdict(dict)
    for each in examples:
        labels[each.key][each.label] = labels[each.key].get(each.label, 0) + 1
    rows = [*_classifier(examples, labels), *(_crf(examples, labels) if examples and has_crfsuite() else ())]
    db.put(
        "fitted_weights",
        pl.DataFrame(rows, WEIGHT, orient="row").filter(pl.col("weight").abs() >= _SMALLEST_WEIGHT),
    )
    features = [(each.label, feature) for each in examples for feature in ("", *each.context().profile)]
    db.put("example_words", pl.DataFrame(features, {"label": pl.String, "feature": pl.String}, orient="row"))
    db.run("shortforms/store_weights")


def has_crfsuite() -> bool:
    """Whether the optional extra that trains the CRF is installed."""
    return find_spec("pycrfsuite") is not None


def _classifier(
    examples: Sequence[_Example], labels: Mapping[str, Mapping[str, int]]
) -> Iterator[tuple[str, str, str, float]]:
    """One softmax over the senses of each frequent, ambiguous form."""

    def choices() -> Iterator[tuple[list[dict[tuple[str, str], float]], int]]:
        for each in examples:
            senses = sorted(labels[each.key])
            if len(senses) > 1 and sum(labels[each.key].values()) >= FREQUENT:
                features = classifier_features(each.key, each.context()).items()
                yield (
                    [{(sense, name): value for name, value in features} for sense in senses],
                    senses.index(each.label),
                )

    for (label, feature), weight in fit_softmax(choices(), _PENALTY).items():
        yield "classifier", label, feature, round(weight, 4)


def _crf(
    examples: Sequence[_Example], labels: Mapping[str, Mapping[str, int]]
) -> Iterator[tuple[str, str, str, float]]:
    import pycrfsuite

    trainer = pycrfsuite.Trainer(params={"c2": 0.05, "max_iterations": 40}, verbose=False)
    # The library's dump cannot be parsed back if a feature holds a blank or a colon, so it sees numbers.
    numbers: dict[str, str] = {}
    forms = {each.short_form for each in examples}
    for each in examples:
        counts = labels[each.key]
        rank = sorted(counts, key=lambda label: (-counts[label], label)).index(each.label)
        if rank < crf.RANKS:
            context = each.context()
            tokens, tags = _sequence(context, str(rank), forms)
            features = [
                crf.token_features(context.note, tokens, place, labels) for place in range(len(tokens))
            ]
            numbered = [
                {numbers.setdefault(name, str(len(numbers))): value for name, value in token.items()}
                for token in features
            ]
            trainer.append(numbered, tags)
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "model"))
        trainer.train(path)
        tagger = pycrfsuite.Tagger()
        with tagger.open(path):
            model = tagger.info()
    names = list(numbers)
    for (number, tag), weight in model.state_features.items():
        yield "crf", tag, names[int(number)], weight
    for (earlier, tag), weight in model.transitions.items():
        yield "crf", tag, f"tag={earlier}", weight


def _sequence(context: Context, tag: str, forms: set[str]) -> tuple[list[crf.Span], list[str]]:
    """The tokens around an example, and their tags.

    It stops at any other trained form: that one has a label of its own, or none, but is not a word.
    """
    text = context.note.text

    def words(spans: list[crf.Span]) -> list[crf.Span]:
        stops = [place for place, span in enumerate(spans) if text[slice(*span)] in forms]
        return spans[: min([crf.REACH, *stops])]

    before = words([each.span() for each in crf.TOKEN.finditer(text, 0, context.start)][::-1])[::-1]
    inside = [each.span() for each in crf.TOKEN.finditer(text, context.start, context.end)]
    after = words([each.span() for each in crf.TOKEN.finditer(text, context.end)])
    tags = ["O"] * len(before) + [tag] + ["I"] * (len(inside) - 1) + ["O"] * len(after)
    return [*before, *inside, *after], tags
