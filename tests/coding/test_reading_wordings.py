"""How titles, lines of the index and cells are taken apart."""

import pytest

from cterm.normalize.coding.items import Cutter
from cterm.normalize.coding.wordings import numbered, read_wording, spelled_out
from cterm.text.triggers import Triggers


@pytest.mark.parametrize(
    ("text", "required", "optional"),
    [
        ("Ankylosis, ankle and foot", "ankylosis ankle|foot", ""),
        ("Sprain (acute) of wrist or hand", "sprain wrist|hand", "acute"),
        ("Dizziness and giddiness", "dizziness|giddiness", ""),
        ("Ulcer with bleeding and perforation", "ulcer bleeding perforation", ""),
        ("Hernia with obstruction, without gangrene", "hernia obstruction", "!gangrene"),
        ("Bronchitis, not specified as acute", "bronchitis", "!acute"),
        ("with stage 1 through stage 3", "stage 1|2|3", ""),
        ("Non-Hodgkin lymphoma", "nonhodgkin lymphoma", ""),
    ],
)
def test_a_wording_has_required_and_optional_words(text, required, optional):
    wording = read_wording(text)
    assert " ".join(map("|".join, wording.required)) == required
    assert " ".join(sorted(wording.optional)) == optional


@pytest.mark.parametrize(
    ("text", "required"),
    [
        ("Failure, failed", "failure|failed"),
        ("kidney, renal", "kidney|renal"),
        ("puerperal, postpartum, childbirth", "puerperal|postpartum|childbirth"),
        ("ear, middle", "ear middle"),
        ("Narrowness, abnormal, eyelid", "narrowness abnormal eyelid"),
        ("gallbladder and bile duct", "gallbladder bile duct"),
    ],
)
def test_in_the_index_only_the_forms_of_one_word_are_a_choice(text, required):
    assert " ".join(map("|".join, read_wording(text, is_index=True).required)) == required


def test_a_subterm_keeps_the_modifiers_above_it_and_may_affirm_what_they_deny():
    wording = read_wording("Migraine without aura", "(idiopathic)").then(read_wording("with aura"))
    assert wording.required == (("migraine",), ("aura",))
    assert wording.optional == {"idiopathic"}


def test_a_letter_is_a_side_only_where_it_stands_alone():
    assert spelled_out("L knee pain w/o swelling") == "left knee pain without swelling"
    assert spelled_out("L4 radiculopathy, L-dopa") == "l4 radiculopathy, l dopa"


def test_a_number_belongs_to_its_own_word():
    assert numbered("type II diabetes, stage 3, second degree") == {
        "type": {"2"},
        "stage": {"3"},
        "degree": {"2"},
    }


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("gout, asthma", "gout | asthma"),
        ("knee pain, left, severe", "knee pain, left, severe"),
        ("anemia in pregnancy", "anemia in pregnancy"),
        ("h/o gout and asthma; cough", "history: gout | history: asthma | cough"),
        ("mother with gout", "family history: gout"),
        ("codeine and latex allergy", "allergy: codeine | allergy: latex"),
        ("codeine allergy (hives)", "allergy: codeine | reaction: hives"),
        ("cough, probable asthma", "cough | uncertain: asthma"),
        ("gout vs cellulitis", "uncertain: gout | uncertain: cellulitis"),
        ("gout, suspected", "uncertain: gout"),
        ("gout?", "uncertain: gout"),
        ("no fever or cough", "denied: fever | denied: cough"),
        ("gout: no", "denied: gout"),
        ("migraine without aura", "migraine without aura"),
    ],
)
def test_a_cell_is_cut_into_items_with_what_governs_them(cell, items):
    found = [
        f"{each.context}: " * bool(each.context) + cell[each.start : each.end].strip()
        for each in Cutter(Triggers()).cut(cell)
    ]
    assert " | ".join(found) == items
