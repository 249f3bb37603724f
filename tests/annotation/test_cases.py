"""Mentions and lists on the starter. The cases are model-written and model-labelled."""

import re

import pytest
from support import cases_in, said_of

import cterm

MENTIONS, LISTS = cases_in(__file__, "mentions.tsv"), cases_in(__file__, "lists.tsv")


@pytest.fixture(scope="module")
def mentions():
    return cterm.annotate([case["text"] for case in MENTIONS], to="ICD10CM")


@pytest.fixture(scope="module")
def entries():
    return cterm.abstract([case["text"] for case in LISTS])


@pytest.mark.parametrize("number", range(len(MENTIONS)))
def test_a_mention_has_its_assertion_and_code(mentions, number):
    case = MENTIONS[number]
    start = case["text"].index(case["phrase"])
    rows = mentions.filter(note=number).to_dicts()
    over = [row for row in rows if row["start"] < start + len(case["phrase"]) and start < row["end"]]
    assert over or case["want"] == "any"
    for row in sorted(over, key=lambda row: row["start"] - row["end"])[:1]:
        assert case["want"] in said_of(row) | {"any"}
        assert re.search(case["code"], row["code_ICD10CM"] or "")


@pytest.mark.parametrize("number", range(len(LISTS)))
def test_a_note_has_its_lists(entries, number):
    items = [item.split() for item in LISTS[number]["want"].split("; ")]
    named = {item[1] if item[0] == "no" else item[0] for item in items}
    rows = [row for row in entries.filter(note=number).to_dicts() if row["list"] in named]
    for list_, state, *patterns in (item for item in items if item[0] != "no"):
        (row,) = [
            row
            for row in rows
            if (row["list"], row["state"]) == (list_, state)
            if all(
                re.search(each, f"{row['name']} {row['code_ICD10CM']} {row['attributes']}", re.I)
                for each in patterns
            )
        ]
        rows.remove(row)
    may_stay = ["no", "problem"] not in items
    assert [
        row["text"]
        for row in rows
        if not (may_stay and row["list"] == "problem" and row["state"] != "addressed")
    ] == []


def test_a_mention_gets_the_code_that_its_words_get_in_a_column(mentions):
    rows = mentions.filter(negated=False, uncertain=False, temporality="current", experiencer="patient")
    rows = rows.filter(rows["code_ICD10CM"].str.contains("^[A-Y]"))
    with cterm.Normalizer(to="ICD10CM") as normalizer:
        assert rows.height > 20
        assert normalizer.normalize_batch(rows["text"])["code_ICD10CM"].equals(rows["code_ICD10CM"])


@pytest.mark.parametrize(
    ("context", "code"),
    [
        ("She has breast cancer.", "C50.919"),
        ("No breast cancer.", None),
        ("Possible breast cancer.", None),
        ("At risk of breast cancer.", None),
        ("History of breast cancer.", "Z85.3"),
        ("Her mother had breast cancer.", "Z80.3"),
        ("Her friend had breast cancer.", None),
        ("Family history", "Z80.3"),
        ("No fever today", "C50.919"),
    ],
)
def test_the_code_of_a_query_follows_its_context(context, code):
    with cterm.Normalizer(to="ICD10CM,MSH") as normalizer:
        match, alone = normalizer.normalize("breast cancer", context), normalizer.normalize("breast cancer")
    assert (match.code["ICD10CM"], match.concept_id) == (code, alone.concept_id)
    assert match.codes["MSH"] == alone.codes["MSH"]
    assert code == "C50.919" or (match.codes["ICD10CM"], match.code["MSH"]) == ([code] if code else [], None)


def test_what_the_vocabulary_lacks_is_listed_without_a_concept():
    rows = cterm.abstract("Medications: zorbaxitol, aspirin\nAllergies: quenberries (hives)")
    assert rows.select("list", "text", "status").rows() == [
        ("medication", "zorbaxitol", "unmatched"),
        ("medication", "aspirin", "matched"),
        ("allergy", "quenberries", "unmatched"),
    ]


def test_a_drug_takes_in_its_changed_dose():
    (row,) = cterm.annotate("Increase Lasix from 40 mg to 80 mg daily.").to_dicts()
    assert row["text"] == "Lasix from 40 mg to 80 mg daily"
    assert (row["attributes"]["strength"], row["attributes"]["change"]) == ("80 mg", "changed")
