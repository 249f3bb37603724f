"""Kate's three stages, on vocabularies written to teach the paper's own examples."""

import duckdb
import pytest
from support import write_rrf

import cterm

PARTS = ["arm", "leg", "hand", "foot", "neck", "knee", "hip", "skin", "lung", "liver", "bone", "nerve"]


def numbered(groups):
    return [(f"K{number:03}", "T047", names) for number, names in enumerate(groups)]


VOCABULARY = [
    *numbered(
        [
            *(
                [f"{stem}mic", f"{stem}mias"]
                for stem in ["glyce", "ane", "ische", "septice", "ure", "toxe", "leuke", "lipe", "vire"]
            ),
            ["dysrhythmic", "dysrhythmias"],
            *([f"{part} tumor", f"{part} neoplasm"] for part in PARTS),
            *([f"sore {part}", f"sore {part} nos"] for part in PARTS),
            # Ten synonyms gain an "a" at the start, and as many opposites do.
            *([f"esthetic {part}", f"aesthetic {part}"] for part in PARTS[:10]),
            *([f"{prefix}trophic {part}"] for part in PARTS[:10] for prefix in ("", "a")),
        ]
    ),
    ("ARRHYTHMIA", "T047", ["Arrhythmias"]),
    ("AESTHETIC", "T047", ["Aesthetic elbow"]),
    ("ATYPICAL", "T047", ["Atypical angina"]),
    ("EYE_TUMOR", "T191", ["Eye neoplasm"]),
    ("NASAL", "T082", ["Nasal"]),
    ("OXYGEN", "T121", ["Oxygen", "O2"]),
    ("OFFICER", "T097", ["O2"]),
    ("CANNULA", "T061", ["Oxygen administration by nasal cannula"]),
    ("FEVER", "T184", ["Fever"]),
    ("DENGUE", "T047", ["Dengue fever"]),
    ("HEPATITIS", "T047", ["Hepatitis"]),
    ("RH_PLUS", "T033", ["Rh+"]),
    ("RH", "T129", ["Rh"]),
    ("VITAMIN", "T047", ["Vitamin deficiency"]),
]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    cterm.build([write_rrf(folder / "release", VOCABULARY)], db=folder / "db.duckdb", borrow=False)
    return folder / "db.duckdb"


@pytest.fixture(scope="module")
def paper(path):
    return cterm.Normalizer(path, stages="exact,edit,subconcept")


def test_a_generalized_pattern_reaches_a_new_term(paper):
    match = paper.normalize("arrhythmic")
    assert (match.concept_id, match.stage, match.matched_name) == ("ARRHYTHMIA", "edit", "Arrhythmias")
    assert 'turns "mic" into "mias" (a synonym in 10 of 10 pairs)' in match.evidence


@pytest.mark.parametrize("term", ["eye tumor", "eye neoplasm NOS", "the eye-tumor"])
def test_word_patterns(paper, term):
    assert paper.normalize(term).concept_id == "EYE_TUMOR"


def test_typical_angina_is_never_atypical(paper, path):
    assert paper.normalize("typical angina").candidates == []
    assert cterm.Normalizer(path).normalize("typical angina").concept_id is None
    with duckdb.connect(path, read_only=True) as db:
        refused = db.sql(
            "SELECT positives, negatives, is_used FROM edit_patterns"
            " WHERE old_text = '' AND new_text = 'a' AND semantic_type IS NULL AND pattern LIKE 'BEGIN%'"
        ).fetchall()
    assert refused == [(10, 0, True)]  # only before "esthetic"


def test_nasal_o2_matches_by_subconcepts(paper):
    match = paper.normalize("nasal o2")
    assert (match.concept_id, match.stage, match.relation) == ("CANNULA", "subconcept", "same")


def test_a_key_of_a_crowd_of_concepts_is_no_subconcept(tmp_path):
    crowd = [(f"OTHER{number}", "T033", ["Other"]) for number in range(11)]
    concepts = [*VOCABULARY, *crowd, ("REST", "T061", ["Other nasal oxygen"])]
    path = tmp_path / "db.duckdb"
    cterm.build([write_rrf(tmp_path / "release", concepts)], db=path, borrow=False)
    match = cterm.Normalizer(path, stages="subconcept").normalize("o2 nasal other")
    assert {candidate.concept_id for candidate in match.candidates} == {"CANNULA", "REST"}
    with duckdb.connect(path, read_only=True) as db:
        assert db.sql("FROM signatures WHERE contains(anchor, 'OTHER')").fetchall() == []


def test_words_outside_the_subconcepts_are_reported(paper):
    match = paper.normalize("humidified nasal o2")
    assert (match.concept_id, match.relation, match.unmatched_words) == ("CANNULA", "broader", ["humidified"])


@pytest.mark.parametrize("term", ["no fever", "qwertyuiop", "hepatitis A", "Rh-", "vitamin A deficiency"])
def test_what_matches_nothing(paper, term):
    match = paper.normalize(term)
    assert (match.concept_id, match.concept_ids, match.candidates) == (None, [], [])


def test_a_tie_is_shown_and_broken_by_id(paper):
    match = paper.normalize("O2")
    assert [(c.concept_id, c.confidence) for c in match.candidates] == [("OFFICER", 0.5), ("OXYGEN", 0.5)]
    assert match.chosen_by in ("order", "preferred_name")


def test_types_restrict(path):
    assert cterm.Normalizer(path, types="CHEM").normalize("O2").concept_id == "OXYGEN"
    with pytest.raises(cterm.CtermError, match=r'no semantic type or group "T999".*T047'):
        cterm.Normalizer(path, types="T999").normalize("O2")


def test_the_stored_macros_give_the_default_concept_or_none(path):
    terms = [
        "arrhythmic",
        "Eye Tumor",
        "the eye-tumor",
        "O2",
        "o2",
        "typical angina",
        "esthetic elbow",
        "sore arm nos nos",
        "",
        "é",
    ]
    terms += [name + ending for _, _, names in VOCABULARY for name in names for ending in ("", " nos")]
    ours = dict(cterm.Normalizer(path).normalize_batch(terms).select("term", "concept_id").rows())
    with duckdb.connect(path, read_only=True) as db:
        db.execute("CREATE TEMP TABLE mine AS SELECT unnest(?) AS written", [terms])
        theirs = db.sql("SELECT term, concept_id, stage FROM normalize_terms('mine', written)").fetchall()
        one = db.sql("SELECT concept_id FROM normalize_term('Arrhythmias')").fetchall()
    assert one == [("ARRHYTHMIA",)]
    assert sorted(term for term, _, _ in theirs) == sorted(ours)
    assert [term for term, concept_id, _ in theirs if concept_id not in (None, ours[term])] == []
    assert {stage for _, _, stage in theirs} == {"exact", "edit", None}


def test_type_rules_are_learned_from_what_a_mention_cannot_see(tmp_path):
    substances = ["sodium", "calcium", "zinc"]
    concepts = [
        (f"{kind}-{name}", tui, [name]) for name in substances for kind, tui in [("A", "T196"), ("B", "T059")]
    ]
    db = tmp_path / "db.duckdb"
    cterm.build([write_rrf(tmp_path / "release", concepts)], db=db, borrow=False)
    assert cterm.Normalizer(db, stages="exact").normalize("zinc").concept_id == "A-zinc"
    (tmp_path / "labels.csv").write_text("term,concept_id\nsodium,B-sodium\ncalcium,B-calcium\n")
    cterm.train([tmp_path / "labels.csv"], db=db)
    match = cterm.Normalizer(db, stages="exact").normalize("zinc")
    assert (match.concept_id, match.chosen_by) == ("B-zinc", "type_rule")
    with duckdb.connect(db, read_only=True) as client:
        assert client.sql("FROM type_rules").fetchall() == [(["T059", "T196"], "T059", 2)]
        # The macro cannot choose between two concepts.
        assert client.sql("SELECT concept_id FROM normalize_term('zinc')").fetchall() == [(None,)]
