"""Weigh a sense by the inventory's knowledge: its frequency, its case and its cues. Scores are log odds."""

import math

from cterm.shortforms.context import Context
from cterm.shortforms.senses import Sense

_FREQUENCY = 0.8  # frequencies are estimates, so they count for less than their face value
_NEXT_TO_WORD = 3.5
_NEXT_TO = {"<#": 2.0, ">#": 2.0, ">:": 2.5, "<+": 3.0, "<^": 0.7, "<^#": 2.5, "</": 2.0, ">*": 2.0}
_TOPIC = 2.6
_WRITTEN_NEARBY = 1.5
_REGION = 1.5
_UNIT_WITHOUT_NUMBER = -2.0
_HEADING_IN_A_LINE = -1.0


def case_fit(written: str, sense: Sense, context: Context | None) -> float:
    """0 if the form is written as the sense usually is, and less the further it is from that."""
    usual = sense.short_form.replace(".", "")
    if written == usual or (context is not None and written.isupper() and context.is_in_capitals):
        return 0.0
    if written[1:] == usual[1:] and written[1:].islower():  # "Pt" and "pt"
        return -0.2
    return -1.0 if written.isupper() and len(written) > 1 else -1.2


def place_score(sense: Sense, context: Context) -> float:
    """How strongly the form's neighbours speak for the sense."""
    scores = sorted(_NEXT_TO.get(cue, _NEXT_TO_WORD) for cue in sense.places & context.places)
    return scores[-1] + sum(scores[:-1]) / 2 if scores else 0.0


def topic_score(sense: Sense, context: Context) -> float:
    """How strongly the words nearby speak for the sense. Each further cue adds less than the one before."""
    nearness = sorted((context.nearness.get(cue, 0.0) for cue in sense.topics), reverse=True)
    return _TOPIC * sum(each * 0.7**rank for rank, each in enumerate(nearness[:5]))


def evidence(sense: Sense, context: Context | None) -> float:
    """All that the context says of the sense."""
    if context is None:
        return 0.0
    score = place_score(sense, context) + topic_score(sense, context)
    if sense.places == {"<#"} and "<#" not in context.places:
        score += _UNIT_WITHOUT_NUMBER
    if ">:" in sense.places and "<^" in sense.places and not sense.places & context.places:
        score += _HEADING_IN_A_LINE
    if " " in sense.label and sense.label in context.wide_text:
        score += _WRITTEN_NEARBY
    if regions := [cue[1:] for cue in sense.cues if cue.startswith("@")]:
        region = context.note.region
        score += 0.0 if region is None else _REGION if region in regions else -_REGION
    return score


def prior(written: str, sense: Sense, context: Context | None) -> float:
    """The sense's score before any cue is read."""
    return _FREQUENCY * math.log(sense.frequency) + case_fit(written, sense, context)


def unlisted_score(written: str) -> float:
    """The score of "a sense that is not listed", which is likelier the shorter the form is."""
    return {1: 0.0, 2: -0.7, 3: -1.6}.get(len(written), -2.5)
