"""Explain: make an answer of the best choice, and give the facts about the words that led to it."""

import re
from collections.abc import Iterator

from cterm.normalize.answer import Answer, Listed
from cterm.normalize.choice import Choice
from cterm.normalize.compare import Comparison
from cterm.normalize.rewrites import Rewrite
from cterm.normalize.terms import Term, Wording
from cterm.records import SEPARATOR
from cterm.text.words import content_words, split_words

_BRITISH = re.compile("[ao]e(?=..)|our|is(?=ed|ing|ation)")
_LINKS = {
    "slip": '"{}" is one slip from "{}"',
    "typo": '"{}" is one letter from "{}"',
    "form": '"{}" is a form of "{}"',
    "ending": '"{}" starts like "{}"',
    "look-alike": '"{}" only looks like "{}"',
    "contrast": '"{}" only looks like "{}"',
    "half": '"{}" holds "{}"',
    "root": '"{}" starts with "{}"',
    "tail": '"{}" ends "{}"',
    "part": '"{}" has to do with "{}"',
    "paraphrase": '"{}" stands for "{}"',
    "weak paraphrase": '"{}" sometimes stands for "{}"',
    "swap": '"{}" stands for "{}"',
    "weak swap": '"{}" sometimes stands for "{}"',
}
_NAME_RELATIONS = {
    "broader": "The vocabulary gives the name as one that the concept covers, not as its synonym",
    "narrower": "The vocabulary gives the name as broader than the concept",
    "related": "The vocabulary gives the name as only related to the concept",
}
_SENSES = {
    "definition": "as the text defines it",
    "site": "by your list of short forms",
    "training": "by labelled short forms",
}
_TEACHERS = {"vocabulary": "the vocabulary", "training": "labelled mentions", "starter": "the starter"}


def answer(choices: list[Choice], top: int) -> Answer:
    """The answer that a mention's ranked choices give."""
    if not choices:
        return Answer()
    listed = [
        Listed(
            concept.id,
            concept.name,
            concept.types,
            _stage(each),
            each.confidence,
            _spelling(each),
            evidence(each),
        )
        for each in choices[:top]
        if (concept := each.candidate.concept)
    ]
    best = choices[0]
    candidate, unmatched = best.candidate, _unmatched(best)
    if candidate.concept is None:
        return Answer(
            evidence(best),
            [],
            None,
            _stage(best),
            best.chosen_by,
            best.confidence,
            None,
            _spelling(best),
            [],
            listed,
        )
    *_, stage, confidence, spelling, reason = listed[0]
    relation = "broader" if unmatched and best.relation == "same" else best.relation
    ids = candidate.name.label.split(SEPARATOR)
    return Answer(
        reason,
        ids,
        candidate.concept,
        stage,
        best.chosen_by,
        confidence,
        relation,
        spelling,
        unmatched,
        listed,
    )


def _stage(choice: Choice) -> str:
    stage = choice.candidate.stages[0]
    return "shortform" if choice.term.is_written_out else "approximate" if stage == "hierarchy" else stage


def _spelling(choice: Choice) -> str:
    """The name as the term spells it, if some source does."""
    name, text = choice.candidate.name, choice.term.text.strip()
    return text if text in name.spellings else name.spellings[0] if name.spellings else name.key


def _unmatched(choice: Choice) -> list[str]:
    wording, parts = choice.term.wording, choice.candidate.parts
    if wording and choice.comparison:
        return [wording.written[place] for place in choice.comparison.term_only]
    if not parts:
        return []
    shared = split_words(" ".join(parts))
    return [word for word in content_words(choice.term.loose) if word not in shared]


def evidence(choice: Choice) -> str:
    """Why a candidate is one, and what holds it back."""
    term, candidate, name = choice.term, choice.candidate, choice.candidate.name
    sentences = []
    if term.is_written_out and term.mention.written_out:
        sentences.append(
            f'Read as "{term.text}", {_SENSES.get(term.mention.written_out.origin, "its likeliest sense")}'
        )
    what = "this concept's preferred name" if name.is_preferred else "a name of this concept"
    if candidate.stages[0] != "exact":
        kind = "name" if name.spellings else "labelled mention"
        sentences.append(f'Matches the {kind} "{_spelling(choice)}": {"; ".join(_facts(choice))}')
    elif name.spellings:
        subject = "That" if term.is_written_out else "The term"
        sentences.append(
            f"{subject} is {what}{', apart from articles, signs or words such as NOS' * candidate.is_loose}"
        )
    if name.relation != "same":
        sentences.append(_NAME_RELATIONS[name.relation])
    if candidate.mentions:
        label = "this concept" if candidate.concept else "no concept"
        sentences.append(
            f'"{name.key}" is labelled with {label} in {_counted(candidate.mentions, "training mention")}'
        )
    if choice.is_in_document and "document" not in candidate.stages:
        sentences.append("The document names this concept elsewhere")
    if choice.twins:
        sentences.append(f"{' and '.join(choice.twins)} {'mean' if choice.twins[1:] else 'means'} the same")
    if choice.chosen_by == "order":
        sentences.append("It is tied with the next candidate")
    if choice.doubt:
        sentences.append(f"Held back: {choice.doubt}")
    return ". ".join(sentences) + "."


def _facts(choice: Choice) -> Iterator[str]:
    term, candidate = choice.term, choice.candidate
    if term.is_mended:
        typed, meant = term.key.split(" "), candidate.name.key.split(" ")
        differing = (
            " ".join(word for word in one if word not in other)
            for one, other in [(typed, meant), (meant, typed)]
        )
        yield _LINKS["slip"].format(*differing)
        return
    if candidate.rewrites:
        yield " and then ".join(map(_pattern, candidate.rewrites))
    elif candidate.parts:
        yield f"both have the subconcepts {_quoted(list(candidate.parts))}"
    if term.wording and choice.comparison:
        facts = list(_word_facts(term, term.wording, choice, choice.comparison))
        yield from (
            facts
            if facts or candidate.rewrites
            else ['it has the same words, apart from signs and words such as "of"']
        )
    if candidate.stages[0] == "hierarchy":
        yield "several nearer names are those of kinds of it"
    if "document" in candidate.stages and term.mention.around:
        is_beside = candidate.name.key == term.mention.around.beside
        yield (
            "the document has it beside the term, in brackets"
            if is_beside
            else "the document has it, and the term could be short for it"
        )


def _word_facts(term: Term, wording: Wording, choice: Choice, comparison: Comparison) -> Iterator[str]:
    name = choice.candidate.name
    spelled = dict(zip(name.stems, content_words(name.key), strict=True))
    joined = []
    for place, (word, written) in enumerate(zip(wording.words, wording.written, strict=True)):
        if place in comparison.pairs:
            other, kind = comparison.pairs[place]
            if kind in ("swap", "weak swap"):
                positives, negatives = word.swaps[other]
                pairs = f"{positives:,} of {_counted(positives + negatives, 'pair')} of names"
                yield f"{_LINKS[kind].format(written, spelled[other])} (in {pairs})"
            elif kind == "joined":
                joined.append(written)
            elif kind in ("paraphrase", "weak paraphrase"):
                places, phrase = next(
                    (places, phrase)
                    for places, phrase, link in wording.paraphrases
                    if link.kind == kind and place in places and other in phrase and {*phrase} <= {*spelled}
                )
                if place == min(each for each in places if comparison.pairs.get(each) == (other, kind)):
                    yield _LINKS[kind].format(
                        " ".join(wording.written[each] for each in sorted(places)),
                        " ".join(spelled[each] for each in spelled if each in phrase),
                    )
            elif kind != "pattern":
                yield _LINKS[kind].format(written, spelled[other])
        elif (theirs := spelled.get(word.stem, written)) != written:
            is_spelling = _BRITISH.findall(written) != _BRITISH.findall(theirs)
            yield f'"{written}" is a {"spelling" if is_spelling else "form"} of "{theirs}"'
    if joined:
        yield f'"{" ".join(joined)}" is written as {"one word" if joined[1:] else "two words"} in the name'
    lacking = [place for place in comparison.unmet if place not in comparison.pairs]
    extra = [word for word, similarity in comparison.unshared if not similarity]
    if said := [wording.written[place] for place in lacking if place in comparison.term_only]:
        yield f"only the term has {_quoted(said)}"
    if said := [spelled[word.stem] for word in extra if word in comparison.name_only]:
        yield f"only the name has {_quoted(said)}"
    defaults = [wording.written[place] for place in lacking if place not in comparison.term_only]
    if defaults := defaults + [spelled[word.stem] for word in extra if word not in comparison.name_only]:
        yield f"names mostly mean the same with or without {_quoted(defaults)}"
    if [each for each in wording.places if each in spelled] != [
        each for each in spelled if each in wording.places
    ]:
        yield "the words are in another order"


def _pattern(rewrite: Rewrite) -> str:
    """What a rewrite does, with its counts."""
    old, new = (each.strip("\x02\x03") for each in (rewrite.needle, rewrite.replacement))
    if old.strip() and new.strip():
        change = f'turns "{old.strip()}" into "{new.strip()}"'
    else:
        changed = (old + new).strip()
        change = ("drops " if len(old) > len(new) else "adds ") + (f'"{changed}"' if changed else "a blank")
    pairs = _counted(rewrite.positives + rewrite.negatives, "pair")
    return (
        f"a pattern from {_TEACHERS[rewrite.origin]} {change} (a synonym in {rewrite.positives:,} of {pairs})"
    )


def _quoted(words: list[str]) -> str:
    quoted = [f'"{word}"' for word in words]
    return f"{', '.join(quoted[:-1])} and {quoted[-1]}" if quoted[1:] else quoted[0]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
