"""Diagnoses made up from ICD-10-CM's own index, for the kinds of term that the coded sets have few of."""

import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from cterm.db.session import Database
from cterm.normalize.coding.book import FIELD

QUALIFIERS = (
    "severe",
    "mild",
    "worsening",
    "persistent",
    "intermittent",
    "sudden",
    "ongoing",
    "left",
    "right",
)
INTENTS = {"1": ("accidental", ""), "2": ("intentional", "deliberate")}
NEOPLASMS = {
    "malignant": ("{} cancer", "carcinoma of {}", "adenocarcinoma of the {}", "malignant tumour of {}"),
    "secondary": ("{} metastases", "metastasis to {}"),
    "benign": ("benign tumor of {}",),
    "unspecified behavior": ("{} tumor", "neoplasm of {}"),
}
FIELD_WIDTH = 24
# What is no diagnosis: a drug, a body part, a test.
OTHER_TYPES = ("T121", "T023", "T029", "T059")


class Diagnosed(NamedTuple):
    """A term with its right codes, if it has any."""

    term: str
    codes: list[str]
    is_billable: bool = False  # the codes are whole, and no mere categories
    source: str = "made up"


def made_up_diagnoses(db: Database, each: int = 200) -> list[Diagnosed]:
    """So many of each kind. The same database gives the same terms."""
    return list(_terms(db, each, random.Random(0)))


def _shortened(title: str, dice: random.Random) -> str:
    """As a narrow field has it: words are clipped, or lose their later vowels, until it fits."""
    words = [word for word in re.findall(r"[\w'-]+", title) if word not in ("of", "and")]
    for place in sorted(range(len(words)), key=lambda at: -len(words[at]) * dice.uniform(1, 2)):
        if len(" ".join(words)) > FIELD_WIDTH and len(word := words[place]) > 4:
            clipped = word[: dice.randint(3, max(len(word) - 3, 4))]
            words[place] = dice.choice([clipped, clipped, word[:2] + re.sub("[aeiou]", "", word[2:])])
    return " ".join(words)


def _terms(db: Database, each: int, dice: random.Random) -> Iterator[Diagnosed]:
    def entries(source: str, pattern: str, count: int = each) -> list[tuple[str, list[str]]]:
        rows = db.rows(
            f"SELECT code, path FROM entry_rows WHERE starts_with(facts, '{source}{FIELD}') ORDER BY ALL"
        )
        plain = [(code, path.split(" > ")) for code, path in rows if re.fullmatch(pattern, path)]
        return dice.sample(plain, count)

    word = r"(?!specified|unspecified|with|due|in )[A-Za-z][a-z]+(?: [a-z]+)?"
    for code, path in entries("diseases", rf"{word}(?: > {word}){{0,2}}", 2 * each) + entries(
        "causes", word, each // 8
    ):
        yield Diagnosed(" ".join(reversed(path)).lower(), [code])
    for code, path in entries("diseases", rf"{word}(?: > {word})?"):
        yield Diagnosed(" ".join([dice.choice(QUALIFIERS), *reversed(path)]).lower(), [code])
    for code, path in entries("drugs", r"[^>]+> [A-Za-z]+"):
        character = dice.choice(sorted(INTENTS))
        term = f"{dice.choice(INTENTS[character])} {path[1].lower()} {dice.choice(['overdose', 'poisoning'])}"
        yield Diagnosed(term.strip(), [f"{code}{character}".ljust(7, "X") + "A"], True)
    for code, path in entries("neoplasms", rf"Neoplasm > {word} > (?:{'|'.join(NEOPLASMS)})"):
        yield Diagnosed(dice.choice(NEOPLASMS[path[2]]).format(path[1]), [code])
    sided = db.rows(
        "SELECT code, title FROM classification WHERE is_billable AND title LIKE '% left %' ORDER BY ALL"
    )
    for code, title in dice.sample([row for row in sided if len(row[1]) < 75], each):
        term = re.sub(r", initial encounter.*|(?i:unspecified) | of\b", "", title)
        yield Diagnosed(term, [code], code[7:] in "ADS")
    titles = db.rows("SELECT code, title FROM classification WHERE is_billable ORDER BY ALL")
    for code, title in dice.sample(
        [row for row in titles if len(row[0]) < 8 and FIELD_WIDTH < len(row[1]) < 55], 5 * each
    ):
        yield Diagnosed(_shortened(title, dice), [code], True)
    for kind in OTHER_TYPES:
        names = db.rows(f"SELECT name FROM concepts WHERE semantic_types = ['{kind}'] ORDER BY name")
        short = [name for (name,) in names if re.fullmatch(r"(?a)\w+( \w+)?", name)]
        yield from (Diagnosed(name, []) for name in dice.sample(short, each // 4))
