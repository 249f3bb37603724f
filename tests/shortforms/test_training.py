import itertools
import random
import shutil

import numpy as np
import pytest

import cterm
from cterm.shortforms.crf import forward_backward
from cterm.shortforms.fitting import fit_softmax
from cterm.shortforms.inventory import read_site_inventory

# Invented senses, so that only training can have taught them. Each has words of its own.
PLANTED = {
    ("ZQ", "zinc quota"): ["metal", "ore", "alloy", "smelter"],
    ("ZQ", "zebra queue"): ["stripes", "hooves", "savanna", "herd"],
    ("RA", "rocket alley"): ["launch", "orbit", "fuel", "booster"],
    ("XV", "xylem vessel"): ["sap", "trunk", "leaf", "bark"],
    ("XV", "xenon valve"): ["lamp", "neon", "glow", "tube"],
}


def casi(path, seed):
    chance, lines = random.Random(seed), []
    for (form, sense), words in PLANTED.items():
        for _ in range(3 if form == "XV" else 15):
            before = f"Seen 1987 by the {' '.join(chance.sample(words, 2))} "
            text = f"{before}{form} with {chance.choice(words)} today"
            lines.append(f"{form}|{sense}|{form}|{len(before)}|{len(before) + 1}||{text}\n")
    path.write_text("".join(lines))
    return path


@pytest.fixture(scope="module")
def trained(mini_db, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    db = shutil.copy(mini_db, folder / "trained.duckdb")
    (folder / "site.csv").write_text(
        "Abbreviation,Meaning,Frequency\nHTN,high tension night,1\nQW,quiet ward,1\nQW,quick wash,1\n"
    )
    (folder / "notes").mkdir()
    (folder / "notes/a.txt").write_text("The quiet ward is for sleep and naps.\n" * 9)
    (folder / "notes/b.txt").write_text("A quick wash with soap and flannel.\n" * 9)
    cterm.train(inventory=folder / "site.csv", db=db)
    cterm.train(casi(folder / "train.txt", 0), notes=folder / "notes", db=db)
    return db


def long_forms(notes, db, **options):
    return cterm.expand(notes, db=db, **options)["long_form"].to_list()


@pytest.mark.parametrize("method", ["hybrid", "crf"])
def test_frequent_forms_follow_their_context(trained, method):
    notes = ["Seen by the herd stripes ZQ with hooves", "Seen by the ore alloy ZQ with metal"]
    assert long_forms(notes, trained, method=method) == ["zebra queue", "zinc quota"]


def test_rare_forms_follow_their_profiles(trained):
    assert long_forms(["sap in the XV of the leaf", "the XV lamp has a glow"], trained) == [
        "xylem vessel",
        "xenon valve",
    ]


def test_unlabelled_notes_teach_profiles(trained):
    assert long_forms(["QW for naps and sleep", "QW with soap"], trained) == ["quiet ward", "quick wash"]


def test_a_sites_list_outranks_the_rest(trained):
    for method in ("majority", "dictionary", "hybrid"):
        assert long_forms("known HTN", trained, method=method) == ["high tension night"]


def test_the_majority_sense_gives_way_only_to_clear_cues(trained):
    notes = ["the RA today", "Oxygen saturation 97% on RA, breathing well"]
    assert long_forms(notes, trained) == ["rocket alley", "room air"]
    assert long_forms(notes, trained, method="majority") == ["rocket alley"] * 2


def test_evaluation_compares_the_methods(trained, tmp_path):
    result = cterm.evaluate(casi(tmp_path / "dev.txt", 1), db=trained)
    figures = result.to_dict()
    assert figures["mentions"] == {
        "all": 51,
        "none": 15,
        "low": 0,
        "moderate": 36,
        "high": 0,
        "lay_covered": 0,
    }
    methods = {row["method"]: row for row in figures["methods"]}
    assert (methods["majority"]["moderate"], methods["hybrid"]["accuracy"]) == (50, 100)
    assert methods["hybrid"]["p_value"] < 0.01
    assert "crf" in result.text()


def test_examples_keep_no_numbers_and_can_be_removed(trained, cli, tmp_path):
    db = shutil.copy(trained, tmp_path / "copy.duckdb")
    assert "Seen 0000 by" in cli("sql", "SELECT text_before FROM sense_examples", "--db", db).out
    cterm.remove_corpus("train.txt", db=db)
    assert long_forms("the herd ZQ", db) == []
    assert (
        "savanna"
        not in cli("sql", "SELECT feature FROM sense_weights WHERE feature = 'savanna'", "--db", db).out
    )


def test_share_labels_are_concepts(own_db, tmp_path):
    folder = tmp_path / "share"
    folder.mkdir()
    (folder / "a.txt").write_text("Has QQ and JJ")
    (folder / "a.pipe.txt").write_text(
        "a.txt||Acronym_Abbreviation||C04||4||6\na.txt||Acronym_Abbreviation||CUI-less||11||13\n"
    )
    cterm.train(folder, db=own_db)
    assert cterm.expand("Old QQ and JJ", db=own_db).select("long_form", "concept_id").rows() == [
        ("Asthma", "C04")
    ]
    assert cterm.evaluate(folder, db=own_db).outcomes["strict"].to_list() == [True, True]


def test_reads_the_vanderbilt_layout(tmp_path):
    path = tmp_path / "inventory.txt"
    path.write_text(
        "abbreviation\tsense\tvariation\tCUI\tfrequency\n"
        "q_z\tquiet zone\tQ/Z_2|qz_4\tc0000001\t0.75\nq_z\tquiz\tqz_1\tnull\t0.25\n"
    )
    assert read_site_inventory(path).select("short_form", "long_form", "gold_id", "frequency").rows() == [
        ("Q/Z", "quiet zone", "C0000001", 0.75),
        ("qz", "quiet zone", "C0000001", 0.75),
        ("qz", "quiz", None, 0.25),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\nx,y\n", 'no column "short_form"'),
        ("short_form,long_form\nAB,abc\nCD,\n", "row 3, has no long form"),
        ("short_form,long_form,frequency\nAB,abc,often\n", "row 2, has a frequency"),
    ],
)
def test_a_bad_list_is_refused(tmp_path, text, message):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(cterm.CtermError, match=message):
        read_site_inventory(tmp_path / "list.csv")


def test_the_fit_is_a_minimum():
    chance = random.Random(0)
    examples = [
        (
            [{name: chance.random() for name in chance.sample("abcde", 2)} for _ in range(3)],
            chance.randrange(3),
        )
        for _ in range(40)
    ]

    def loss(weights):
        total = sum(weight**2 for weight in weights.values()) / 2
        for choices, right in examples:
            scores = [sum(weights[name] * value for name, value in each.items()) for each in choices]
            total += np.logaddexp.reduce(scores) - scores[right]
        return total

    fitted = fit_softmax(examples, 1.0)
    for name, step in itertools.product(fitted, (-0.05, 0.05)):
        assert loss(fitted) < loss({**fitted, name: fitted[name] + step})


def test_marginals_equal_the_sum_over_every_path():
    chance = np.random.default_rng(0)
    potentials, transitions = chance.random((4, 3)), chance.random((3, 3))
    slow = np.zeros((4, 3))
    for path in itertools.product(range(3), repeat=4):
        slow[range(4), path] += potentials[range(4), path].prod() * transitions[path[:-1], path[1:]].prod()
    assert np.allclose(forward_backward(potentials, transitions), slow / slow[0].sum())
