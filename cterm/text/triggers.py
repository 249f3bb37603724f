"""The words and headings that say how a mention is meant. `data/notes/README.md` explains their kinds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from cterm.db.session import Database
from cterm.resources import data_rows
from cterm.text.tokens import tokenizer

PERSONS = ("family", "other")
# What is done with a drug.
CHANGES = ("started", "changed", "held", "stopped", "taken")
# What is `past` is over. What is of the `history`, or a `status`, began earlier and may last.
EARLIER = ("past", "history", "status")
ASSERTED = ("negated", "uncertain", "hypothetical", "allergy", *EARLIER, *PERSONS)
SECTIONS = ("complaint", "story", "social", "problems", "medications", "findings", "assessment", "plan")
KINDS = (*ASSERTED, *CHANGES, *SECTIONS, "pseudo", "end")
DIRECTIONS = ("forward", "backward", "both", "section")

TOKEN = tokenizer(r"[?:;,()]|-ve\b|(?<= )[-–—](?= )", joiners="/")
# How many tokens a trigger reaches, unless its row says otherwise. A list carries a forward one far.
FARTHEST, _BACKWARD = 40, 5

Words = tuple[str, ...]


class Trigger(NamedTuple):
    """The kinds that some words give to what follows and to what precedes them, each with its reach."""

    forward: dict[str, int]
    backward: dict[str, int]
    pronoun: str = ""  # of a person


class Triggers:
    """The default triggers, and a site's own, which replace default ones with the same words."""

    def __init__(self, own: Iterable[tuple[str, ...]] = ()) -> None:
        phrases, sections = _defaults()
        own_phrases, own_sections = _parsed((*row, "", "") for row in own)
        self.phrases, self.sections = phrases | own_phrases, sections | own_sections
        self._longest: dict[str, int] = {}
        for phrase in self.phrases:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))

    def asserts(self, word: str) -> bool:
        """Whether one word asserts something of what follows it."""
        trigger = self.phrases.get((word.lower(),))
        return bool(trigger and not trigger.forward.keys().isdisjoint(ASSERTED))

    def among(self, tokens: Words) -> Iterator[tuple[int, int, Trigger]]:
        """The longest trigger at each token, unless it lies inside another or a `pseudo` one overlaps it."""
        covered = barred = 0
        for first, token in enumerate(tokens):
            if token in self._longest and first >= barred:
                for stop in range(min(first + self._longest[token], len(tokens)), max(first, covered), -1):
                    if trigger := self.phrases.get(tokens[first:stop]):
                        covered = stop
                        if "pseudo" in trigger.forward:
                            barred = stop
                        else:
                            yield first, stop, trigger
                        break


def triggers_of(db: Database) -> Triggers:
    """The triggers that hold in a database."""
    sql = "SELECT trigger, kind, direction FROM site_triggers ORDER BY ALL"
    return db.kept(Triggers, lambda: Triggers(db.read(sql)))


def tokens_of(text: str) -> Words:
    """The tokens that triggers are matched on."""
    return tuple(TOKEN.findall(text.lower().replace("’", "'")))


@cache
def _defaults() -> tuple[dict[Words, Trigger], dict[Words, str]]:
    return _parsed(data_rows("notes", "triggers"))


def _parsed(rows: Iterable[Sequence[str]]) -> tuple[dict[Words, Trigger], dict[Words, str]]:
    phrases: dict[Words, Trigger] = defaultdict(lambda: Trigger({}, {}))
    sections = {}
    for text, kind, direction, reach, pronoun in rows:
        words = tokens_of(text)
        if direction == "section":
            sections[words] = kind
            continue
        if direction != "backward" or kind == "pseudo":
            phrases[words].forward[kind] = int(reach or FARTHEST)
        if direction != "forward":
            phrases[words].backward[kind] = int(reach or _BACKWARD)
        if pronoun:
            phrases[words] = phrases[words]._replace(pronoun=pronoun)
    return dict(phrases), sections
