from contextlib import closing

import pytest

import cterm
from cterm.db.reading import open_database
from cterm.shortforms.mentions import Placed, write_out

CASES = [
    ("HTN", None, "hypertension"),
    ("nasal o2", None, "nasal oxygen"),
    ("bilat pleur eff", None, "bilateral pleural effusion"),
    ("hx of MI", None, "history of myocardial infarction"),
    ("L knee pain", None, "left knee pain"),
    ("TIAs", None, "transient ischemic attack"),
    ("RA", "sats 97% on RA", "room air"),
    ("RA", "joint pain, on methotrexate", "rheumatoid arthritis"),
    ("DM patients", "In myotonic dystrophy (DM), DM patients tire", "myotonic dystrophy patients"),
    ("deep vein thrombosis (DVT)", None, "deep vein thrombosis"),
    ("TIA (transient ischemic attack)", None, "transient ischemic attack"),
    *(
        (term, None, None)
        for term in [
            "vitamin D",
            "pain in leg (L)",
            "asthma (mild)",
            "hepatitis B",
            "protein C deficiency",
            "all",
            "pain as before",
            "PD 98059",
            "2,4-D amine",
            "L-dopa",
            "CD-40 ligand",
            "aspirin 81 mg",
            "",
        ]
    ),
]


@pytest.fixture(scope="module")
def written(mini_db):
    db = open_database(mini_db)
    with closing(db.connection):
        found = write_out(db, [Placed(*case[:2]) for case in CASES], names_among=lambda _: ())
    return [each and each.long_form for each in found]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[str(case[0]) for case in CASES])
def test_write_out(written, number):
    assert written[number] == CASES[number][2]


def test_a_query_takes_the_sense_of_its_context(mini_db):
    with cterm.Normalizer(mini_db) as normalizer:
        matches = normalizer.normalize_batch(
            ["RA"] * 3, ["the RA is dilated on echo", "RA, on methotrexate", "sats 97% on RA"]
        )
    assert matches["concept_id"].to_list() == ["C08", "C07", None]
    assert matches["long_form"][2] == "room air"
