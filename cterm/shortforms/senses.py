"""The senses and model weights that some texts need, fetched by key: never the whole of a table."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cterm.db.session import Database
from cterm.text.words import stem

ORIGINS = ("site", "training", "inventory", "vocabulary")
# After this many look-ups of one form's weights, it is quicker to fetch those of all the forms at once.
_SINGLE_FETCHES = 10


@dataclass(frozen=True)
class Sense:
    """A row of `senses`, or a sense that the text itself gives."""

    short_form: str
    long_form: str
    origin: str
    label: str = ""
    concept_id: str | None = None
    frequency: float = 1.0
    examples: int = 0
    cues: tuple[str, ...] = ()
    lay_term: str | None = None
    is_word: bool = False

    @cached_property
    def places(self) -> frozenset[str]:
        """The cues that name a position."""
        return frozenset(cue[0] + stem(cue[1:]) for cue in self.cues if cue.startswith(("<", ">")))

    @cached_property
    def topics(self) -> tuple[str, ...]:
        """The stems of the cues that may stand anywhere nearby."""
        return tuple(sorted({stem(cue) for cue in self.cues if not cue.startswith(("<", ">", "@"))}))


class Lexicon:
    """The senses of the forms that start with the given heads. Use it from one thread."""

    def __init__(self, db: Database, heads: Iterable[str]) -> None:
        self.db = db
        self._senses: dict[str, list[Sense]] = defaultdict(list)
        self._weights: dict[tuple[str, str], dict[str, float]] = {}
        self._fetches = 0
        # For each head, the length of its longest key, which bounds the spans worth trying there.
        self.longest: dict[str, int] = defaultdict(int)
        if wanted := sorted(heads):
            for row in db.run("shortforms/senses_of_heads", heads=wanted).iter_rows(named=True):
                head, key = row.pop("head"), row.pop("key")
                self._senses[key].append(Sense(**{**row, "cues": tuple(row["cues"])}))
                self.longest[head] = max(self.longest[head], len(key))

    @cached_property
    def forms(self) -> set[str]:
        """The keys of all the forms fetched."""
        return set(self._senses)

    def senses(self, key: str) -> list[Sense]:
        """The senses of a form, the most frequent first."""
        return self._senses.get(key, [])

    @cached_property
    def models(self) -> set[str]:
        """The models that training has filled."""
        return set((self.db.value("SELECT value FROM meta WHERE key = 'sense_models'") or "").split())

    def weights(self, model: str, labels: list[str]) -> list[dict[str, float]]:
        """For each label, its features' weights in a model."""
        missing = [label for label in labels if (model, label) not in self._weights]
        self._fetches += bool(missing)
        if missing and self._fetches > _SINGLE_FETCHES:
            every = {sense.label for senses in self._senses.values() for sense in senses}.union(missing)
            missing = sorted(label for label in every if (model, label) not in self._weights)
        self._weights |= {(model, label): {} for label in missing}
        if missing and model in self.models:
            rows = self.db.run("shortforms/weights_of_labels", model=model, labels=missing)
            for label, feature, weight in rows.iter_rows():
                self._weights[model, label][feature] = weight
        return [self._weights[model, label] for label in labels]
