"""The senses and model weights that some texts need, fetched by key: never the whole of a table."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from cterm.db.lookup import Cache, Lookup, Row
from cterm.db.session import Database, literal
from cterm.text.words import stem

ORIGINS = ("site", "training", "inventory", "vocabulary")
_FIELDS = (
    "short_form",
    "long_form",
    "origin",
    "label",
    "concept_id",
    "frequency",
    "examples",
    "lay_term",
    "is_word",
)
_ATOMS = 200_000
_COLUMNS = ", ".join(["key", "cues", *_FIELDS])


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
    """The senses of the forms that start with the given heads."""

    def __init__(self, db: Database, heads: Iterable[str]) -> None:
        self._db = db.root
        self._senses: dict[str, list[Sense]] = {}
        # For each head, the length of its longest key, which bounds the spans worth trying there.
        self.longest: dict[str, int] = {}
        self.keys: dict[str, Iterable[str]] = {}  # by their head
        # What `finding.py` has worked out for each atom, which holds for as long as the database is open.
        self.opens: Cache[str, re.Pattern[str] | None] = db.kept(Lexicon, lambda: Cache(_ATOMS))
        look_up = db.kept(Sense, lambda: Lookup(self._db, "senses", "head", _COLUMNS, _senses_by_key))
        for head, senses in look_up(heads).items():
            if senses:
                self._senses |= senses
                self.keys[head] = senses
                self.longest[head] = max(map(len, senses))

    def senses(self, key: str) -> list[Sense]:
        """The senses of a form, the most frequent first."""
        return self._senses.get(key, [])

    @property
    def models(self) -> list[str]:
        """The models that training has filled."""
        sql = "SELECT value FROM meta WHERE key = 'sense_models'"
        return self._db.kept(
            sql, lambda: [model for (listed,) in self._db.read(sql) for model in listed.split()]
        )

    def weights(self, model: str, labels: list[str]) -> list[dict[str, float]]:
        """For each label, its features' weights in a model."""
        if model not in self.models:
            return [{} for _ in labels]
        rows = f"(FROM sense_weights WHERE model = {literal(model)})"
        found = self._db.kept(
            (Sense, model), lambda: Lookup(self._db, rows, "label", "feature, weight", _weights, cached=5_000)
        )(labels)
        return [found[label] for label in labels]


def _senses_by_key(_: str, rows: list[Row]) -> dict[str, list[Sense]]:
    senses = defaultdict(list)
    for _head, key, cues, *fields in rows:
        senses[key].append(Sense(**dict(zip(_FIELDS, fields, strict=True)), cues=tuple(cues)))
    return {
        key: sorted(each, key=lambda sense: (-sense.frequency, sense.label)) for key, each in senses.items()
    }


def _weights(_: str, rows: list[Row]) -> dict[str, float]:
    return {feature: weight for _label, feature, weight in sorted(rows)}
