"""A download in miniature, with invented diseases, is coded by its own index and notes."""

import random

import pytest

import cterm
from cterm.db.reading import open_database
from cterm.normalize.answer import Answer
from cterm.normalize.coding.book import book_of
from cterm.normalize.coding.proposing import propose
from cterm.normalize.coding.reading import read
from cterm.normalize.tables import tables_of


def diag(code, title, inside=""):
    return f"<diag><name>{code}</name><desc>{title}</desc>{inside}</diag>"


def term(title, inside, level=0):
    tag = "term" if level else "mainTerm"
    attribute = f' level="{level}"' * bool(level)
    return f"<{tag}{attribute}><title>{title}</title>{inside}</{tag}>"


SIDES = "".join(
    diag(f"H60.1{digit}", f"Glimmering of {side} ear")
    for digit, side in [(0, "unspecified"), (1, "right"), (2, "left")]
)
CODES = [
    diag(
        "H60",
        "Glimmering",
        diag("H60.1", "Glimmering of ear", SIDES) + diag("H60.9", "Glimmering, unspecified"),
    ),
    diag("H61", "Humming", diag("H61.0", "Humming with rattling") + diag("H61.9", "Humming, unspecified")),
    diag("H62", "Rattling"),
    diag("H63", "Clanging in diseases classified elsewhere"),
]
TERMS = [
    # The list has since split H60.1 by side.
    term("Glimmering", "<code>H60.9</code>" + term("auricular", "<code>H60.1</code>", 1)),
    term("Twinkling<nemod>(nightly)</nemod>", "<see>Glimmering</see>"),
    term(
        "Humming",
        "<code>H61.9</code>"
        + term("with", term("rattling", "<code>H61.0</code>", 2), 1)
        + term("brazen", "<code>H61.9</code><manif>H63</manif>", 1),
    ),
    term("Rattling", "<code>H62</code>"),
]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("download")
    (folder / "icd10cm_tabular_2026.xml").write_text(
        "<ICD10CM.tabular><version>2026</version><chapter><desc>Ears (H60-H95)</desc>"
        f"<section><desc>Noises (H60-H63)</desc>{''.join(CODES)}</section></chapter></ICD10CM.tabular>"
    )
    (folder / "icd10cm_index_2026.xml").write_text(
        "<ICD10CM.index><version>2026</version><title>ICD-10-CM INDEX TO DISEASES and INJURIES</title>"
        f"<letter><title>G</title>{''.join(TERMS)}</letter></ICD10CM.index>"
    )
    return cterm.build([folder], db=tmp_path_factory.mktemp("db") / "own.duckdb").path


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("auricular glimmering", "H60.10"),
        ("left auricular glimmering", "H60.12"),
        ("bilateral auricular glimmering", "H60.11|H60.12"),
        ("nightly twinkling", "H60.9"),
        ("auricular twinkling, right", "H60.11"),
        ("rattling; humming", "H61.0"),
        ("brazen humming", "H61.9|H63"),
        ("otitis externa", None),  # which the starter's index has under H60
    ],
)
def test_a_database_is_coded_by_its_own_index(db, text, code):
    with cterm.Normalizer(db, to="ICD10CM") as normalizer:
        assert normalizer.normalize(text).code["ICD10CM"] == code


def test_codes_without_an_index_borrow_the_starters(tree_db):
    with cterm.Normalizer(tree_db, to="ICD10CM") as normalizer:
        match = normalizer.normalize("arterial hyperpiesia")
    assert "Hyperpiesis, see Hypertension" in match.evidence


def test_the_postings_find_each_entry_that_a_term_has_word_for_word():
    """Beside the obvious way, which compares a term with every entry."""
    with cterm.Normalizer() as normalizer:
        tables = tables_of(open_database(normalizer.path))
    ids = [
        each for (each,) in tables.db.read("SELECT entry_id FROM entry_rows WHERE code LIKE 'K%' ORDER BY 1")
    ]
    entries = list(book_of(tables.db).entries(ids).values())
    chosen = [each for each in random.Random(0).sample(entries, 60) if each.source == "diseases"]
    texts = [" ".join(stems[0] for stems in each.wording.required) for each in chosen]
    diagnoses = read(texts, [Answer() for _ in texts], tables)
    assert len(diagnoses) > 20
    for diagnosis, proposed in zip(diagnoses, propose(diagnoses, tables), strict=True):
        own = set(diagnosis.stems)
        equal = [
            each
            for each in entries
            if own <= each.required and not any(map(own.isdisjoint, each.wording.required))
        ]
        assert {each.code[:3] for each in equal} <= {each.code[:3] for each in proposed.entries}
