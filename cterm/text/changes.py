"""What a sentence says is done with a drug."""

import re

from cterm.text.clauses import Cue, Found, Sentence
from cterm.text.triggers import CHANGES, EARLIER

# A drug after one of these is not what the verb is done to: "stopped smoking with varenicline".
_OTHER_OBJECT = frozenset(["with", "using", "from", "after", "despite"])
_SWITCHES = ("switch", "chang", "transition", "replace", "convert", "narrow", "broaden", "de-escalat")
_AS_NEEDED = ("prn", "p r n", "as needed")
# What makes a pause or a stop only a standing instruction.
_CONDITION = re.compile(r"if\b|when\b|for (?:[sd]?bp|hr|systolic|heart rate|pulse|sedation|loose)\b")


def of_drug(before: Found, after: Found, sentence: Sentence, opening: int, closing: int) -> Found:
    """The kinds that hold for a drug at some tokens, of those that reach it from the left and the right."""
    found = {kind: cue for kind, cue in (after | before).items() if kind not in CHANGES}
    if (supposed := found.get("hypothetical")) and (
        supposed.words.startswith(_AS_NEEDED) or sentence.token(supposed.first - 1) in ("hold", "stop")
    ):
        del found["hypothetical"]  # "prn" and "hold if" suppose a symptom, and no later drug
    if "weighed" in found:
        found["hypothetical"] = found.pop("weighed")
    for kind in EARLIER:  # a drug is not past for standing beside a disease's history
        if (cue := found.get(kind)) and kind != "past" and not 0 <= opening - cue.stop < 2:
            del found[kind]
            found |= {"earlier": cue} if cue.first >= closing else {}  # "started two years ago"
    changes = [
        (opening - cue.stop, kind, cue)
        for kind, cue in before.items()
        if kind in CHANGES
        and (
            cue.words.startswith(_SWITCHES)
            or _OTHER_OBJECT.isdisjoint(sentence.tokens[max(cue.stop + 1, opening - 2) : opening])
            or sentence.token(opening - 2) in ("together", "along")
        )
    ]
    later = [
        (cue.first - closing + (kind == "taken"), kind, cue) for kind, cue in after.items() if kind in CHANGES
    ]
    # "Was given metformin, which was stopped" has its last word last.
    changes = later if later and "which" in sentence.tokens[closing : closing + 2] else changes + later
    if not changes:
        return found
    _, kind, cue = min(changes, key=lambda each: (each[2].words in ("on", "home"), abs(each[0])))
    if kind in ("held", "stopped") and _CONDITION.match(" ".join(sentence.tokens[closing : closing + 3])):
        return found | {"taken": cue}
    if sentence.token(cue.first - 1) == "will" and "if" in sentence.tokens[closing : closing + 3]:
        found["hypothetical"] = Cue(closing, closing + 1, "if")
    if kind == "stopped" and cue.words.startswith(("no ", "do not")):
        found.pop("negated", None)  # "no longer taking" says that it was
    return found | {_switched(kind, cue, sentence, opening, closing): cue}


def _switched(kind: str, cue: Cue, sentence: Sentence, opening: int, closing: int) -> str:
    """A switch stops the drug before "to", and starts the one after it."""
    if not cue.words.startswith(_SWITCHES) or cue.first < 0:
        return kind
    if not {"to", "onto", "with", "by"}.isdisjoint(sentence.tokens[cue.stop : opening]):
        return "started"
    return "stopped" if "to" in sentence.tokens[closing : closing + 2] else kind
