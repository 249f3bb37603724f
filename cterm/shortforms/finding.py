"""Find the known short forms of a text, and leave ordinary words alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.shortforms import cues
from cterm.shortforms.context import Context, Note
from cterm.shortforms.definitions import is_list_marker
from cterm.shortforms.forms import ATOM, form_key, run_on
from cterm.shortforms.ordinary import FUNCTION_WORDS, ordinary_words
from cterm.shortforms.senses import Lexicon, Sense

# After these, a letter or two is a name: "vitamin D", "hepatitis B", "Dr P".
_NAMING = re.compile(
    r"(?i)\b(?:vit|vitamins?|hep|hepatitis|type|group|grade|stage|class|factor|protein|lead|strep|influenza|"
    r"flu|part|phase|zone|level|ward|bed|room|men|troponin|cystatin|hemoglobin|apo|complex)[ -]\Z"
)
_TITLE = re.compile(r"\b(?:Dr|Mr|Mrs|Ms|Miss|Prof)\.? \Z")
_ADDRESS = re.compile(r"(?<!\S)(?:https?://|www\.)\S+|(?<!\S)[\w.+-]{1,64}@[\w-]+\.[a-z]{2,}\S*")
_MAY_BE_ADDRESS = re.compile(r"@|://|www\.")
_IN_PROSE = re.compile(r" [A-Za-z]{2}")
_ANYTHING, _UNSEEN, _NOT_IN_PROSE = re.compile(""), re.compile("(?:)"), "(?! [a-z]{2})"
_NOUN_AFTER = frozenset(["<of", "<the", "<with", "<has", "<for", "<severe", "<known", "<h/o", "<an"])


class Found(NamedTuple):
    """An occurrence of a short form, and the senses that it can have there."""

    start: int
    end: int
    written: str  # without its ending
    ending: str  # "", "s" or "'s"
    senses: list[Sense]
    context: Context | None


def find_forms(lexicon: Lexicon, text: str, note: Note, offset: int = 0) -> Iterator[Found]:
    """The short forms of `text`, which stands at `offset` in `note`."""
    addresses = (
        [each.span() for each in _ADDRESS.finditer(text)][::-1] if _MAY_BE_ADDRESS.search(text) else []
    )
    taken = 0
    for atom in _openings(lexicon, text):
        while addresses and addresses[-1][0] <= atom.start():
            taken = max(taken, addresses.pop()[1])
        if atom.start() < taken:
            continue
        for start, end in _spans(lexicon, text, atom):
            found = look_up(lexicon, text, start, end) if start >= taken else None
            is_bracketed = text[start - 1 : start] + text[end : end + 1] == "()"
            if found is None or (is_bracketed and is_list_marker(text[start:end], text, start, alone=False)):
                continue
            context = Context(note, offset + found.start, offset + found.end)
            if senses := _possible_senses(found, text, context):
                yield found._replace(senses=senses, context=context)
                taken = found.end


def _openings(lexicon: Lexicon, text: str) -> Iterator[re.Match[str]]:
    """The atoms at which a form may start. Most of a text's are passed over by one look at a dict."""
    opens = lexicon.opens
    for atom in ATOM.finditer(text):
        wanted = opens.get(atom[0], _UNSEEN)
        if wanted is _UNSEEN:
            opens.keep({atom[0]: (wanted := _opening(lexicon, atom[0]))})
        if wanted and wanted.match(text, atom.end()):
            yield atom


def _opening(lexicon: Lexicon, atom: str) -> re.Pattern[str] | None:
    """What must follow an atom for a form to start at it. Most heads are ordinary words, digits or signs."""
    head = atom.lower().replace(".", "")
    is_word = atom[1:] == head[1:] and head in ordinary_words()
    if run_on(atom) or (head.endswith("s") and head[:-1] in lexicon.longest and not is_word):
        return _ANYTHING
    senses = lexicon.senses(head)
    # Amid prose, a function word is only a form as a unit after a number.
    is_function_word = head in FUNCTION_WORDS and (atom == "a" or atom[1:].islower())
    if senses and not (is_function_word and all("<#" not in each.places for each in senses)):
        return _ANYTHING
    rests = {key[len(head) :].lstrip()[:2] for key in lexicon.keys.get(head, ()) if key != head}
    ways = [f"[ .]*{'[ .]*'.join(map(re.escape, each))}" for each in sorted(rests)] + [_NOT_IN_PROSE] * bool(
        senses
    )
    return re.compile("|".join(ways), re.IGNORECASE) if ways else None


def look_up(lexicon: Lexicon, text: str, start: int, end: int) -> Found | None:
    """Read text[start:end] as a known form, or as the plural or possessive of one."""
    written = text[start:end]
    key = form_key(written)
    senses = lexicon.senses(key)
    singular = lexicon.senses(key[:-1]) if key.endswith("s") and len(written) > 2 else []
    if singular and _is_plural(written, singular, senses):
        return Found(start, end, written[:-1], "s", singular, None)
    if not senses:
        return None
    if re.match(r"['’][sS](?![^\W_])", text[end : end + 3]):
        return Found(start, end + 2, written, "'s", senses, None)
    return Found(start, end, written, "", senses, None)


def _is_plural(written: str, singular: list[Sense], whole: list[Sense]) -> bool:
    """Whether a form that ends in s is the plural of a known form, rather than a form of its own."""
    if any(each.short_form == written and each.origin != "vocabulary" for each in whole):
        return False
    if written[-1] == "s" and written[-2].isupper():
        return True
    if not written[-2:].isalpha() or {written.lower(), written[:-1].lower()} & ordinary_words():
        return False
    # "hrs" is far more often hours than HRS, but "qds" is not the plural of qd.
    return not whole or (written[-1] == "s" and singular[0].frequency >= 16 * whole[0].frequency)


def _spans(lexicon: Lexicon, text: str, atom: re.Match[str]) -> Iterator[tuple[int, int]]:
    """The spans from an atom on that may be forms, the longest first."""
    start, head = atom.start(), atom[0].lower().replace(".", "")
    if text[start - 1 : start] in ("'", "’") and text[start - 2 : start - 1].isalpha():
        return  # the end of "I'm"
    longest = max(lexicon.longest.get(head, 0), lexicon.longest.get(head.removesuffix("s"), 0))
    if longest:
        ends = [atom.end()]
        while (following := ATOM.search(text, ends[-1], ends[-1] + 40)) and following[0] != ".":
            if following.end() - start > longest + 1 or text[ends[-1] : following.start()] not in ("", " "):
                break
            ends.append(following.end())
        yield from ((start, end) for end in reversed(ends))
    if parts := run_on(atom[0]):
        cut = start + len(parts[0])
        if parts[0].lower() in ordinary_words():
            yield cut, atom.end()
        elif lexicon.senses(parts[0].lower()) and lexicon.senses(parts[1].lower()):
            yield from [(start, cut), (cut, atom.end())]


def _possible_senses(found: Found, text: str, context: Context) -> list[Sense]:
    """The senses that an occurrence can have: none, if it is more likely a word or part of a name."""
    written = found.written
    before, after = text[max(0, found.start - 20) : found.start], text[found.end : found.end + 20]
    # A function word amid prose could only be a unit or a label, and these are the tests of `_of_word`.
    is_prose = written in FUNCTION_WORDS and _IN_PROSE.match(after) and not re.search(r"\d", before[-5:])
    if is_prose or _is_in_a_name(written, before, after):
        return []
    in_capitals = written.isupper() and context.is_in_capitals
    senses = [
        sense
        for sense in found.senses
        # A vocabulary's abbreviations are many and mostly rare, so only their exact spelling counts.
        if sense.origin != "vocabulary"
        or (sense.short_form == written and not (sense.is_word or in_capitals))
    ]
    if written[-1].isalpha() and after[:1].isdigit():  # a run-on, as in "HR80"
        senses = [sense for sense in senses if ">#" in sense.places]
    if written[0].isalpha() and before[-1:].isdigit():  # a run-on, as in "500mg"
        senses = [sense for sense in senses if "<#" in sense.places or not sense.cues]
    if len(written) == 1:
        return _of_letter(written, before, after, senses, context)
    if written.lower() in ordinary_words() and not (found.ending == "s" and written.isupper()):
        return _of_word(written, after, senses, context, in_capitals)
    if written.istitle() and written.isalpha() and len(written) <= 3 and re.search(r"[a-z] \Z", before):
        # "saw Ed" and "with Tia" name people, unless a sense is spelled so or has a cue.
        return [each for each in senses if not each.short_form.isupper() or cues.evidence(each, context) > 2]
    return senses


def _is_in_a_name(written: str, before: str, after: str) -> bool:
    """Whether the letters belong to a contraction, a person's name, a code or a number."""
    if re.match(r"['’][A-Za-z]|_", after) or before.endswith("_"):
        return True
    if (_TITLE.search(before) and written[0].isupper()) or (
        written in ("Mr", "Ms") and re.match(r"\.? [A-Z]", after)
    ):
        return True
    if written[0].isdigit() and re.search(r"[^\W_]\Z|\d[.,/]\Z", before):
        return True
    if written[-1].isdigit() and re.search(r"\b[CTL]\d\d?[-/]\Z", before):  # a level of the spine: "L5-S1"
        return True
    if written[-1].isdigit() and re.match(r"[.,]?\d|[A-Za-z]", after):
        return True
    if written[-1].isalpha() and after[:1].isdigit():  # "CD4" and "T2", but not "T37.8"
        is_letter = len(written) == 1 and written.isupper()
        return bool(re.match(r"\d+[A-Z]", after) or (is_letter and not re.match(r"\d\d", after)))
    if before[-1:].isdigit():  # "2nd", "in his 60s" and "H1N", but not "x3d"
        is_decade = written in "sS" and before.endswith("0")
        is_ordinal = written.lower() in ("st", "nd", "rd", "th")
        return is_decade or is_ordinal or bool(re.search(r"[A-WYZa-pr-wyz]\d+\Z", before))
    return False


def _of_letter(written: str, before: str, after: str, senses: list[Sense], context: Context) -> list[Sense]:
    """A single letter or sign is a short form only where its own case and a clear cue say so."""
    is_initial = re.match(r"\. ?[a-z]{4}", after) or re.search(r"[A-Za-z][-.]\Z", before)
    if is_initial or _NAMING.search(before):
        return []
    is_prefix = bool(re.match("-[A-Za-z]", after))  # "L-dopa", but also "L-sided"
    is_listed = bool(re.search(r"\b[A-Za-z] ?[/+&] ?\Z", before) or re.match(r" ?[/+&] ?[A-Za-z]\b", after))
    possible = []
    for sense in senses:
        place = cues.place_score(sense, context)
        if written.lower() in FUNCTION_WORDS:
            fits = sense.short_form == written and {">:", "<^"} <= sense.places & context.places
        elif is_prefix or cues.case_fit(written, sense, context) < -0.5:
            fits = place >= 3
        elif sense.origin in ("site", "training") and not sense.cues:
            fits = True
        else:
            fits = place >= 2 or cues.topic_score(sense, context) >= (2 if is_listed else 4)
        if fits:
            possible.append(sense)
    return possible


def _of_word(
    written: str, after: str, senses: list[Sense], context: Context, in_capitals: bool
) -> list[Sense]:
    """An ordinary word is a short form when it stands out in capitals, or when cues say so."""
    stands_out = written[1:] != written[1:].lower() and not in_capitals
    is_function_word = written.lower() in FUNCTION_WORDS
    is_noun = bool(context.places & _NOUN_AFTER) or not re.match(r" [A-Za-z]", after)
    possible = []
    for sense in senses:
        place, is_spelled_so = cues.place_score(sense, context), cues.case_fit(written, sense, context) > -0.5
        # It is costly, and decides nothing for a word in lower case that no neighbour speaks for.
        topic = cues.topic_score(sense, context) if stands_out or place >= 2 else 0.0
        if stands_out:
            is_clear = is_noun or not is_function_word or topic >= 2
            fits = place >= 2 or (is_spelled_so and is_clear)
        elif is_function_word:
            is_marked = bool(sense.places & context.places & {">:", "<#"})
            fits = (is_spelled_so and is_marked) or (
                place >= 3 and not re.match(r" [A-Za-z\d]", after) and (in_capitals or topic >= 2)
            )
        else:
            is_name = written.istitle() and not is_spelled_so and "<^" not in context.places
            fits = not is_name and (place >= 3 or (place >= 2 and (is_spelled_so or topic >= 2)))
        if fits:
            possible.append(sense)
    return possible
