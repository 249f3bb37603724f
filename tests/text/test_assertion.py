"""What notes assert, with no vocabulary. The rows of assertions.tsv are model-written and model-labelled."""

import pytest
from support import cases_in, said_of

from cterm.text.allergens import allergens_of
from cterm.text.assertion import Note
from cterm.text.triggers import Triggers

TRIGGERS = Triggers()


def asserted(text, phrase, triggers=TRIGGERS, **options):
    start = text.index(phrase)
    return Note(text, triggers).assertion(start, start + len(phrase), **options)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\v", "\u2028"])
def test_the_cases_with_each_line_end(line_end):
    wrong = []
    for case in cases_in(__file__, "assertions.tsv"):
        text = case["text"].replace("\n", line_end)
        said = said_of(asserted(text, case["phrase"], is_drug=case["is_drug"] == "yes")._asdict())
        wrong += [(text, case["phrase"], said)] * (case["want"] not in said)
    assert wrong == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Patient denies:\n- gout", 'negated by the lead-in "Patient denies"'),
        ("[ ] gout", 'negated by the mark "[ ]"'),
        ("Any gout? No", 'negated by the answer "No"'),
        ("Condition  Yes  No\ngout            X", 'negated by the column "No"'),
        ("FAMILY HISTORY\n\ngout", 'someone else\'s by the section "FAMILY HISTORY"'),
        ("gout (2019)", 'past by "2019"'),
        ("Plan:\n[ ] urate for gout", None),
    ],
)
def test_an_assertion_says_what_decided_it(text, reason):
    assert asserted(text, "gout").reason == reason


def test_a_site_teaches_its_headings():
    own = Triggers([("antecedents familiaux", "family", "section")])
    assert asserted("Antecedents familiaux\ngout", "gout").experiencer == "patient"
    assert asserted("Antecedents familiaux\ngout", "gout", own).experiencer == "other"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Allergies: penicillin (rash), codeine - nausea.", [("penicillin", "rash"), ("codeine", "nausea")]),
        (
            "ALLERGIES\n- Tree nuts: hives\n- Latex\n\nHe feels well.",
            [("Tree nuts", "hives"), ("Latex", None)],
        ),
        ("Allergic to sulfa and eggs; carries epinephrine.", [("sulfa", None), ("eggs", None)]),
        ("She has a peanut allergy (wheeze).", [("peanut", "wheeze")]),
        ("Allergies: No known drug allergies. Seasonal allergies.", []),
    ],
)
def test_allergens_with_their_reactions(text, expected):
    found = allergens_of(Note(text, TRIGGERS))
    assert [(text[start:end], told and text[slice(*told)]) for start, end, told, *_ in found] == expected
