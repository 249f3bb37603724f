"""A linear-chain CRF that finds short forms and labels their senses in one pass.

A token's tag is O, I (inside a form) or the rank of the form's sense by its number of examples. The
context features of a trained form are joined with the form, so a few tags serve every sense. Only
training needs python-crfsuite: its weights are stored as rows, and read here.
"""

import math
import re
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING

from cterm.errors import CtermError
from cterm.shortforms.choosing import Choice, choose, ranked
from cterm.shortforms.context import Context, Note
from cterm.shortforms.forms import LONGEST_FORM, form_key
from cterm.shortforms.senses import Lexicon, Sense

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RANKS = 8
TAGS = ["O", "I", *map(str, range(RANKS))]
TOKEN = re.compile(r"(?:[A-Za-z]\.){2,}|[^\W_]+(?:[/&'][^\W_]+)*|\S")
REACH = 4  # tokens on each side of an example that its sequence takes in

Span = tuple[int, int]


def trained_senses(senses: Sequence[Sense]) -> list[Sense]:
    """A form's trained senses in the order of their tags."""
    return sorted((each for each in senses if each.examples), key=lambda each: (-each.examples, each.label))[
        :RANKS
    ]


def form_at(text: str, tokens: Sequence[Span], place: int, keys: Container[str]) -> Span | None:
    """The span of the longest trained form that starts at a token."""
    start = tokens[place][0]
    ends = [
        end
        for _, end in tokens[place : place + 5]
        if (end - start <= LONGEST_FORM and text[end - 1 : end + 1] != ". ") or end == tokens[place][1]
    ]
    return next(((start, end) for end in reversed(ends) if form_key(text[start:end]) in keys), None)


def token_features(note: Note, tokens: Sequence[Span], place: int, keys: Container[str]) -> dict[str, float]:
    """A token's spelling, shape and neighbours; for a trained form, its context too."""
    text = note.text
    word = text[slice(*tokens[place])]
    shape = re.sub(r"(.)\1+", r"\1", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub(r"\d", "0", word))))
    names = ["bias", f"word={word}", f"shape={shape}", f"length={min(len(word), 7)}"]
    if place:
        names.append(f"after={text[slice(*tokens[place - 1])].lower()}")
    found = dict.fromkeys(names, 1.0)
    if span := form_at(text, tokens, place, keys):
        key = form_key(text[slice(*span)])
        found |= {f"form={key}": 1.0, f"listed={shape}": 1.0}
        # Ordinary words share no weights with a form's senses unless they are spelled like it.
        found |= {f"{key}|{name}": value for name, value in Context(note, *span).features.items()}
    return found


class _TrainedKeys:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon

    def __contains__(self, key: object) -> bool:
        return any(sense.examples for sense in self._lexicon.senses(str(key)))


class Crf:
    """The trained CRF."""

    def __init__(self, lexicon: Lexicon) -> None:
        import numpy as np

        if "crf" not in lexicon.models:
            raise CtermError(
                'The method crf needs a trained model. Install the extra with pip install "cterm[crf]", '
                "then run cterm train on a corpus of short forms."
            )
        self._lexicon, self._keys = lexicon, _TrainedKeys(lexicon)
        self._weights: dict[str, list[tuple[int, float]]] = {}
        for tag, weights in enumerate(lexicon.weights("crf", TAGS)):
            for feature, weight in weights.items():
                self._weights.setdefault(feature, []).append((tag, weight))
        self._transitions = np.exp([self._scores({f"tag={tag}": 1.0}) for tag in TAGS])

    def find(self, note: Note) -> Iterator[tuple[int, int, list[Choice]]]:
        """The start, end and senses of each form that the CRF finds and some sense is known for."""
        tokens = [each.span() for each in TOKEN.finditer(note.text)]
        chances = self.marginals(note, tokens)
        tags = chances.argmax(axis=1)
        for place, (start, end) in enumerate(tokens):
            if chances[place, 2:].sum() > 0.5:
                for following in range(place + 1, min(place + 5, len(tokens))):
                    if TAGS[tags[following]] != "I":
                        break
                    end = tokens[following][1]
                if senses := self._lexicon.senses(form_key(note.text[start:end])):
                    yield start, end, self._choices(senses, Context(note, start, end), chances[place])

    def label(self, senses: Sequence[Sense], context: Context) -> list[Choice]:
        """The senses of a form whose place is given."""
        text = context.note.text
        before = [each.span() for each in TOKEN.finditer(text, max(0, context.start - 80), context.start)]
        after = [each.span() for each in TOKEN.finditer(text, context.end, context.end + 80)]
        before = before[-REACH:]
        tokens = [*before, (context.start, context.end), *after[:REACH]]
        return self._choices(senses, context, self.marginals(context.note, tokens)[len(before)])

    def marginals(self, note: Note, tokens: Sequence[Span]) -> "NDArray[np.float64]":
        """The probability of each tag at each token, by the forward-backward algorithm."""
        import numpy as np

        scores = np.zeros((len(tokens), len(TAGS)))
        for place in range(len(tokens)):
            scores[place] = self._scores(token_features(note, tokens, place, self._keys))
        return forward_backward(np.exp(scores - scores.max(axis=1, keepdims=True)), self._transitions)

    def _scores(self, features: dict[str, float]) -> list[float]:
        scores = [0.0] * len(TAGS)
        for feature, value in features.items():
            for tag, weight in self._weights.get(feature, ()):
                scores[tag] += weight * value
        return scores

    def _choices(
        self, senses: Sequence[Sense], context: Context, chances: "NDArray[np.float64]"
    ) -> list[Choice]:
        trained = trained_senses(senses)
        if not trained or any(sense.origin == "site" for sense in senses):
            return choose(self._lexicon, context.note.text[context.start : context.end], senses, context)
        return ranked(trained, [math.log(each + 1e-12) for each in chances[2 : 2 + len(trained)]], -math.inf)


def forward_backward(
    potentials: "NDArray[np.float64]", transitions: "NDArray[np.float64]"
) -> "NDArray[np.float64]":
    """Each token's tag probabilities, from the tags' potentials and those of each tag after each."""
    forward, backward = potentials.copy(), potentials * 0 + 1
    for place in range(1, len(potentials)):
        forward[place] *= forward[place - 1] @ transitions
        forward[place] /= forward[place].sum()
        backward[-place - 1] = transitions @ (potentials[-place] * backward[-place])
        backward[-place - 1] /= backward[-place - 1].sum()
    both: NDArray[np.float64] = forward * backward
    both /= both.sum(axis=1, keepdims=True)
    return both
