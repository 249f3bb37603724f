"""What a text asserts of a mention, by triggers and their scopes (ConText: Harkema et al. 2009)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from cterm.db.session import Database
from cterm.resources import resource
from cterm.text.sentences import Layout
from cterm.text.tokens import tokenizer

KINDS = ("negated", "uncertain", "past", "hypothetical", "other", "pseudo", "end")
DIRECTIONS = ("forward", "backward", "both", "section")

_TOKEN = tokenizer(r"[?:;,()]|-ve\b", joiners="/")
# A form's answer, after its question.
FORM_DENIAL = r"\s*[:=(–-]\s*(?:no|n|none|never|nil|neg|negative|denied|denies|absent)\)?"
# It closes its field: "pain: no radiation" denies the radiation, and "pain: no fever: yes" the pain.
_ANSWER = re.compile(rf"(?i)\??{FORM_DENIAL}(?= ?[.,;|\r\n\t]| *\Z|  | [\w ]{{1,30}}:)")
# A mention's short form does not part it from a trigger: "deep vein thrombosis (DVT) ruled out".
_ASIDE = re.compile(r" ?\([A-Z][A-Za-z\d]{1,7}\)")
# How many tokens a trigger reaches. A list carries a forward one far.
_REACH = {"forward": 40, "backward": 5}
_NEAR = {
    "non": 1,
    "old": 3,
    "prior": 6,
    "previous": 6,
    "former": 3,
    "ex": 1,
    "quit": 2,
    "childhood": 3,
    "?": 4,
    "prn": 4,
    "history": 30,
}
_DURATIONS = [("7",), ("52",), ("24",)]
# Farther than this from a mention nothing is read, so that a text without full stops takes linear time.
_WINDOW = 400
_WORDING = {"other": "someone else's"}


class Assertion(NamedTuple):
    """The columns of `records.ASSERTION`, and the triggers that decided them."""

    negated: bool
    uncertain: bool
    temporality: str
    experiencer: str
    reason: str | None


class Triggers:
    """The default triggers, and a site's own, which replace default ones with the same words."""

    def __init__(self, own: Iterable[tuple[str, ...]] = ()) -> None:
        self.phrases: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        self.sections: dict[tuple[str, ...], str] = {}
        for rows in _default_rows(), own:
            phrases = defaultdict(list)
            for trigger, kind, direction in rows:
                if direction == "section":
                    self.sections[tokens_of(trigger)] = kind
                else:
                    phrases[tokens_of(trigger)].append((kind, direction))
            self.phrases |= phrases
        self.longest: dict[str, int] = {}
        for phrase in self.phrases:
            self.longest[phrase[0]] = max(len(phrase), self.longest.get(phrase[0], 0))


def triggers_of(db: Database) -> Triggers:
    """The triggers that hold in a database."""
    sql = "SELECT trigger, kind, direction FROM site_triggers ORDER BY ALL"
    return db.kept(Triggers, lambda: Triggers(db.read(sql)))


def _default_rows() -> list[tuple[str, ...]]:
    lines = resource("data", "notes", "triggers.tsv").read_text(encoding="utf-8").splitlines()
    return [tuple(line.split("\t")) for line in lines[1:]]


def tokens_of(text: str) -> tuple[str, ...]:
    """The tokens that triggers are matched on."""
    return tuple(_TOKEN.findall(text.lower().replace("’", "'")))


def assert_mention(layout: Layout, start: int, end: int, triggers: Triggers) -> Assertion:
    """What the text says of the mention at [start, end)."""
    first, last = layout.sentence(start)[0], layout.sentence(max(start, end - 1))[1]
    before = tokens_of(layout.text[max(first, start - _WINDOW) : start])
    aside = _ASIDE.match(layout.text, end, last)
    resumed = aside.end() if aside else end
    inside, after = (
        tokens_of(layout.text[start:end]),
        tokens_of(layout.text[resumed : min(last, resumed + 60)]),
    )
    tokens, opening, closing = before + inside + after, len(before), len(before) + len(inside)
    found: dict[str, str] = {}
    later: dict[str, str] = {}
    place = 0
    while place < len(tokens):
        phrase = _phrase_at(tokens, place, triggers)
        words, stop = " ".join(phrase), place + max(len(phrase), 1)
        if stop <= opening:
            if tokens[place] == ";" or _ends_scope(tokens, place):
                found = {
                    kind: why for kind, why in found.items() if tokens[place] == ":" and kind != "negated"
                }
            for kind, direction in triggers.phrases.get(phrase, ()):
                if kind == "end":
                    # Whose sentence it is does not change with its verb.
                    found = {
                        k: v
                        for k, v in found.items()
                        if k == "other" and not re.search("she|he |pat|but", words)
                    }
                elif (
                    kind != "pseudo"
                    and direction != "backward"
                    and _reaches(tokens, place, stop, opening, words)
                ):
                    found[kind] = words
        elif place >= closing:
            meanings = triggers.phrases.get(phrase, [])
            if (
                tokens[place] in ";,:("
                or place - closing >= _REACH["backward"]
                or ("end", "both") in meanings
            ):
                break
            # A trigger that could as well speak of what follows it must close its phrase.
            closes = (
                stop == len(tokens)
                or tokens[stop] in ";,)"
                or tokens[stop] in ("and", "but", "on", "at", "by")
            )
            for kind, direction in meanings:
                reaches = len(phrase) > 1 or (closes and place - closing < 3)
                if kind != "pseudo" and direction != "forward" and reaches:
                    later[kind] = words
            if any(direction == "forward" for _, direction in meanings):
                break
        place = stop
    reasons = {kind: f'by "{words}"' for kind, words in (later | found).items()}
    if answer := _ANSWER.match(layout.text, end, end + 80):
        reasons["negated"] = f'by the answer "{answer[0].strip(" ?:=()–-")}"'
    section = layout.section(start)
    if kind_there := section and layout.is_under_heading(start) and triggers.sections.get(tokens_of(section)):
        reasons.setdefault(kind_there, f'by the section "{section}"')
    return Assertion(
        negated="negated" in reasons,
        uncertain="uncertain" in reasons,
        temporality=next((kind for kind in ("hypothetical", "past") if kind in reasons), "current"),
        experiencer="other" if "other" in reasons else "patient",
        reason="; ".join(f"{_WORDING.get(kind, kind)} {why}" for kind, why in sorted(reasons.items()))
        or None,
    )


def _phrase_at(tokens: tuple[str, ...], place: int, triggers: Triggers) -> tuple[str, ...]:
    for size in range(triggers.longest.get(tokens[place], 0), 0, -1):
        if (phrase := tokens[place : place + size]) in triggers.phrases:
            return phrase
    return ()


def _ends_scope(tokens: tuple[str, ...], place: int) -> bool:
    """Whether a colon starts another field, rather than the list of a trigger as in "denies: fever"."""
    return (
        tokens[place] == ":"
        and place > 0
        and tokens[place - 1] not in ("denies", "for", "of", "including", "no")
    )


def _reaches(tokens: tuple[str, ...], place: int, stop: int, opening: int, words: str) -> bool:
    """Whether a forward trigger's scope takes in the mention."""
    between = tokens[stop:opening]
    is_answer = (
        place > 0
        and tokens[place - 1] == ":"
        and (between[:1] == (",",) or (not between and ":" in tokens[opening:][:5]))
    )
    # "3/7 hx of" tells how long the present complaint has lasted.
    if words.startswith(("hx", "history", "h/o")) and tokens[place - 1 : place] in _DURATIONS:
        return False
    is_bracketed = between.count(")") > between.count("(")
    return len(between) < _NEAR.get(words, _REACH["forward"]) and not is_answer and not is_bracketed
