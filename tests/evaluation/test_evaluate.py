import json
import shutil

import pytest

import cterm

MARKUP = "<script>alert(1)</script>\x1b[2J"
TRAIN = [("zorblax ticker", "C01"), ("wheezy chest", "C04")]
DEV = [
    ("Zorblax Ticker", "C01"),
    ("pyrexia", "code-C10"),
    ("cold", "C19"),
    ("cold", "C20"),
    ("qqq", "-1"),
    ("aspirin", "-1"),
    ("breast cancer", "C13|C14"),
    (MARKUP, "C09"),
]


def pubtator(path, mentions):
    lines = []
    for number, (term, label) in enumerate(mentions):
        lines += [f"{number}|t|{path.stem}", f"{number}|a|{term}"]
        start = len(path.stem) + 1
        lines += [f"{number}\t{start}\t{start + len(term)}\t{term}\tDisease\t{label}", ""]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("evaluate")


@pytest.fixture(scope="module")
def db(folder, mini_db):
    path = shutil.copy(mini_db, folder / "trained.duckdb")
    cterm.train(pubtator(folder / "train.pubtator", TRAIN), db=path)
    return path


@pytest.fixture(scope="module")
def dev(folder):
    return pubtator(folder / "dev.pubtator", DEV)


@pytest.fixture(scope="module")
def result(folder, db, dev):
    files = {"outcomes": folder / "trained.csv", "report": folder / "report.html"}
    return cterm.evaluate(dev, db=db, stages="exact", ablate=True, **files)


def test_figures(result):
    assert (result.strict, result.any) == pytest.approx((100 * 4 / 8, 100 * 4 / 6))
    groups = result.accuracy.select("group", "mentions").rows()
    assert groups == [("all", 8), ("seen in training", 1), ("unseen", 7)]
    assert result.by_stage.select("stage", "mentions", "right").rows() == [
        ("exact", 6, 4),
        ("unanswered", 2, 1),
    ]
    assert set(result.outcomes.filter(term="cold").select("outcome", "rank").rows()) == {
        ("right", 1),
        ("not chosen", 2),
    }
    assert result.trained_mentions == 0


def test_ablations(result):
    right = {system: round(strict * len(DEV) / 100) for _, system, strict, _ in result.ablations.rows()}
    assert right["training data and vocabulary"] == right["with training data"] == 4
    assert right["training data only"] == 3  # the seen term, and the two that have no concept
    assert right["vocabulary only"] == right["no training data"] == 3
    assert right["exact: oracle"] == right["exact,edit,subconcept: semantic type given"] == 5


def test_the_report_is_private_escaped_and_self_contained(result, folder):
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;alert(1)" in page
    assert not any(each in page for each in ("<script", "src=", "href=", "url("))
    assert page.count("<svg") == 4
    assert {(folder / name).stat().st_mode & 0o777 for name in ("report.html", "trained.csv")} == {0o600}


def test_json_has_the_figures_and_none_of_the_text(cli, db, dev):
    run = cli("evaluate", dev, "--db", db, "--stages", "exact", "--type", "T184", "--format", "json")
    figures = json.loads(run.out)
    assert (figures["types"], figures["precision"], figures["coverage"]) == (["T184"], 100, 100 / 8)
    assert "pyrexia" not in run.out


def test_it_warns_of_documents_that_were_trained_on(cli, db, tmp_path):
    run = cli("evaluate", pubtator(tmp_path / "train.pubtator", [TRAIN[0], DEV[1]]), "--db", db)
    assert "trained on the documents of 1 of the 2 mentions" in run.err
    assert run.out.startswith("strict 100.0 any 100.0\n")


def test_a_corpus_with_no_concept_at_all(db, tmp_path):
    corpus = pubtator(tmp_path / "none.pubtator", [("qqq", "-1")])
    result = cterm.evaluate(corpus, db=db, stages="exact", report=tmp_path / "report.html")
    assert (result.strict, result.any, result.calibration_error) == (100, None, None)
    assert result.text().startswith("strict 100.0 any -")


@pytest.mark.parametrize("name", ["before.jsonl", "before.xlsx", "before.parquet"])
def test_compare(cli, result, folder, mini_db, dev, name):
    cterm.evaluate(dev, db=mini_db, stages="exact", outcomes=folder / name)
    figures = json.loads(cli("compare", folder / name, folder / "trained.csv", "--format", "json").out)
    strict, lenient = figures["summary"]
    assert (strict["mentions"], strict["gained"], strict["lost"], strict["p_value"]) == (8, 1, 0, 1)
    assert lenient["mentions"] == 6
    assert [(each["change"], each["term"]) for each in figures["changes"]] == [("gained", "Zorblax Ticker")]


def test_compare_prints_terms_safely(cli, result, folder):
    result.outcomes.with_columns(strict=True).write_parquet(folder / "perfect.parquet")
    run = cli("compare", folder / "perfect.parquet", folder / "trained.csv")
    assert "</script>\\x1b[2J" in run.out


def test_compare_refuses_runs_on_other_mentions(result):
    with pytest.raises(cterm.CtermError, match="8 mentions and the other 2"):
        cterm.compare(result.outcomes, result.outcomes.head(2))
    with pytest.raises(cterm.CtermError, match="differ in the term or label of mention 1"):
        cterm.compare(result.outcomes, result.outcomes.with_columns(result.outcomes["term"].reverse()))
    with pytest.raises(cterm.CtermError, match="--outcomes"):
        cterm.compare(result.outcomes, result.outcomes.drop("strict"))


def test_outputs_never_replace_the_corpus(cli, db, tmp_path):
    corpus = tmp_path / "labels.csv"
    corpus.write_text("term,concept_id\nfever,C10\n", encoding="utf-8")
    assert "is an input" in cli("evaluate", corpus, "--db", db, "--outcomes", corpus).err
    assert corpus.read_text(encoding="utf-8") == "term,concept_id\nfever,C10\n"


def test_short_forms_go_to_their_own_training_and_analysis(cli, own_db, tmp_path):
    samples, notes, inventory = tmp_path / "casi.txt", tmp_path / "notes.csv", tmp_path / "ours.csv"
    samples.write_text(
        "ZQ|zinc quota|ZQ|4|5||low ZQ today\nZQ|zinc quota|ZQ|0|1||ZQ is up\n", encoding="utf-8"
    )
    notes.write_text("id,body\n1,Breathing well on room air.\n", encoding="utf-8")
    inventory.write_text("short_form,long_form\nYW,yellow ward\n", encoding="utf-8")
    inputs = (samples, "--notes", notes, "--notes-column", "body", "--inventory", inventory, "--db", own_db)
    assert cli("train", *inputs).code == 0
    assert cli("train", *inputs).out.count("already trained on") == 3
    assert cterm.list_corpora(db=own_db)["kind"].to_list() == ["short_forms", "notes", "inventory"]
    run = cli("evaluate", samples, "--db", own_db, "--format", "json", "--outcomes", tmp_path / "a.csv")
    assert "trained on the documents of 2 of the 2" in run.err
    assert {each["method"]: each["accuracy"] for each in json.loads(run.out)["methods"]}["hybrid"] == 100
    assert cterm.compare(tmp_path / "a.csv", tmp_path / "a.csv").summary["first"].to_list() == [100, 100]
    assert "Leave them out" in cli("evaluate", samples, "--db", own_db, "--ablate").err
