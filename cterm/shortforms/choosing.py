"""Choose among the senses of a short form, by the systems of Mowery et al. (2016)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cterm.errors import CtermError
from cterm.shortforms import cues
from cterm.shortforms.context import Context
from cterm.shortforms.forms import form_key
from cterm.shortforms.senses import ORIGINS, Lexicon, Sense

METHODS = ("majority", "dictionary", "hybrid", "crf")
# A form with at least this many labelled examples is frequent.
FREQUENT = 10
DOUBTFUL_UNDER = 0.7

_PROFILE = 12.0
_OUTRANKED = -4.0
_UNTRAINED = -5.0


class Choice(NamedTuple):
    """A sense and the probability that it is the right one."""

    sense: Sense
    confidence: float


def check_method(method: str) -> None:
    """Refuse an unknown method."""
    if method not in METHODS:
        raise CtermError(f'There is no method "{method}". The methods: {", ".join(METHODS)}.')


def choose(
    lexicon: Lexicon, written: str, senses: Sequence[Sense], context: Context | None, method: str = "hybrid"
) -> list[Choice]:
    """The senses, the likeliest first. What their confidences lack of 1 is the chance of an unlisted one."""
    written = written.replace(".", "")
    if method == "dictionary":
        listed = sorted(senses, key=lambda sense: (ORIGINS.index(sense.origin), sense.label))
        return [Choice(sense, 1 / len(listed)) for sense in listed]
    if method == "majority":
        own = [sense for sense in senses if sense.origin == "site"]
        senses = own or senses
        is_trained = any(sense.examples for sense in senses)
        counts = [sense.examples + 1e-3 if is_trained else sense.frequency for sense in senses]
        return ranked(senses, [math.log(count) for count in counts], -math.inf)
    return ranked(senses, *_hybrid(lexicon, written, senses, context))


def ranked(senses: Sequence[Sense], scores: Sequence[float], unlisted: float) -> list[Choice]:
    """Turn scores into probabilities. No other sense passes a site's own, though one may cast doubt on it."""
    pairs = list(zip(senses, scores, strict=True))
    if own := [score for sense, score in pairs if sense.origin == "site"]:
        best = max(own)
        pairs = [
            (sense, score if sense.origin == "site" else min(score + _OUTRANKED, best - 0.2))
            for sense, score in pairs
        ]
    top = max(unlisted, *(score for _, score in pairs))
    total = math.exp(unlisted - top) + math.fsum(math.exp(score - top) for _, score in pairs)
    choices = [Choice(sense, math.exp(score - top) / total) for sense, score in pairs]
    return sorted(choices, key=lambda choice: (-choice.confidence, choice.sense.label))


def _hybrid(
    lexicon: Lexicon, written: str, senses: Sequence[Sense], context: Context | None
) -> tuple[list[float], float]:
    """The score of each sense and of an unlisted one, by the route that the form's training allows."""
    examples = sum(sense.examples for sense in senses)
    if examples >= FREQUENT:
        return _frequent(lexicon, written, senses, context), _UNTRAINED
    # A rare form's few examples raise its senses' odds; an unseen form has only the look-up.
    scores = [
        cues.prior(written, sense, context) + cues.evidence(sense, context) + math.log1p(16 * sense.examples)
        for sense in senses
    ]
    if context is not None and len(senses) > 1:
        profiles = lexicon.weights("profile", [sense.label for sense in senses])
        scores = [score + _similarity(each, context) for score, each in zip(scores, profiles, strict=True)]
    return scores, cues.unlisted_score(written)


def _similarity(profile: dict[str, float], context: Context) -> float:
    """The cosine of a context and a sense's profile, less that of an average context."""
    if not profile or not context.profile:
        return 0.0
    shared = math.fsum(profile.get(feature, 0.0) for feature in context.profile)
    return _PROFILE * (shared / math.sqrt(len(context.profile)) - profile.get("", 0.0))


def _frequent(
    lexicon: Lexicon, written: str, senses: Sequence[Sense], context: Context | None
) -> list[float]:
    """The classifier decides among several trained senses; one trained sense is the majority sense.

    A sense that training never showed keeps a small chance, which clear cues can raise.
    """
    trained = [sense for sense in senses if sense.examples]
    if context is None or len(trained) == 1:
        learned = [math.log(sense.examples) for sense in trained]
    else:
        features = classifier_features(form_key(trained[0].short_form), context)
        learned = [
            math.fsum(weights.get(feature, 0.0) * value for feature, value in features.items())
            for weights in lexicon.weights("classifier", [sense.label for sense in trained])
        ]
    top = max(learned)
    by_label = {sense.label: score - top for sense, score in zip(trained, learned, strict=True)}
    cued = {sense.label: cues.evidence(sense, context) for sense in senses}
    rival = max(cued[sense.label] for sense in trained)
    known = {_gist(sense.label) for sense in trained}
    return [
        by_label[sense.label]
        if sense.examples
        else -math.inf  # "right atrium", when the labels say "right atrial"
        if _gist(sense.label) in known and sense.origin != "site"
        else _UNTRAINED + min(0.0, cues.prior(written, sense, context) - 2) + cued[sense.label] - rival
        for sense in senses
    ]


def classifier_features(key: str, context: Context) -> dict[str, float]:
    """Weights belong to senses, so that forms with a sense in common learn from each other's examples."""
    return {**context.features, f"form={key}": 1.0}


def _gist(label: str) -> tuple[str, ...]:
    return tuple(word[:4] for word in label.split())
