import itertools
import random

import pytest

import cterm
from cterm.shortforms.definitions import Definitions, find_definitions


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("She had a transient ischemic attack (TIA) today.", [("TIA", "transient ischemic attack")]),
        ("Known myotonic dystrophy (DM).", [("DM", "myotonic dystrophy")]),
        (
            "With attenuated adenomatous polyposis coli (AAPC)",
            [("AAPC", "attenuated adenomatous polyposis coli")],
        ),
        ("In cystic fibrosis (CF; n = 12) only", [("CF", "cystic fibrosis")]),
        (
            "Known COPD (chronic obstructive pulmonary disease).",
            [("COPD", "chronic obstructive pulmonary disease")],
        ),
        ("It rose (odds ratio [OR] 2.1)", [("OR", "odds ratio")]),
        ("It crossed (blood-brain barrier, BBB)", [("BBB", "blood-brain barrier")]),
        ("Given 6-hydroxydopamine (6-OHDA) once", [("6-OHDA", "6-hydroxydopamine")]),
        ("Knee pain (left), asthma (mild), lisinopril (Zestril), stage (II), dose (10 mg)", []),
        ("(AB) ((( ) [", []),
    ],
)
def test_finds_pairs(text, pairs):
    found = find_definitions(text)
    assert [each[:2] for each in found] == pairs
    for each in found:
        assert text[each.start : each.end] == each.short_form


def test_initials_in_any_order_give_the_planted_words():
    chance = random.Random(0)
    words = ["brain", "facial", "gait", "joint", "knee", "vein", "wrist", "zone"]
    for _ in range(10):
        planted = chance.sample(words, 3)
        for order in itertools.permutations(planted):
            short = "".join(word[0] for word in order).upper()
            assert find_definitions(f"It was {' '.join(planted)} ({short}).")[0][:2] == (
                short,
                " ".join(planted),
            )


@pytest.mark.parametrize(
    ("term", "written"),
    [
        ("DM patients", "myotonic dystrophy patients"),
        ("CDM", "congenital myotonic dystrophy"),
        ("myotonic dystrophy (DM)", "myotonic dystrophy"),
        ("TIA", "transient ischemic attack"),
        ("A-T", "ataxia-telangiectasia"),
        ("DMD and ADM", "DMD and ADM"),
    ],
)
def test_writes_out_terms(term, written):
    text = (
        "We saw myotonic dystrophy (DM), congenital DM (CDM), ataxia-telangiectasia (A-T) and "
        "transient ischemic attacks (TIAs)."
    )
    assert Definitions(text).write_out(term) == written


def test_a_list_marker_is_not_expanded(mini_db):
    rows = cterm.expand(["Signs: (iii) fever, intense vomiting (iv) rash", "Give fluids (iv)"], db=mini_db)
    assert rows["note", "short_form"].rows() == [(1, "iv")]
