"""Workers show what their parent shows, and leave nothing behind."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

import cterm
from cterm.api.live import LiveDatabase
from cterm.files import terms as terms_module
from cterm.normalize import pool

TERMS = ["asthma", "fever", "the wheezes", "cold", "heart attack", "pyrexia"]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(pool, "FEWEST_SHARED", 4)
    monkeypatch.setattr(pool, "TERMS_AT_ONCE", 2)


def decide(live, term, concept_id):
    cells = {"term": term, "decision": "another", "concept_id": concept_id, "comment": "", "seen": None}
    live.decide([cells], "someone")


def test_a_small_job_starts_no_worker_and_closing_stops_them(mini_db):
    with cterm.Normalizer(mini_db, jobs=3) as normalizer:
        normalizer.normalize_batch(TERMS[:3] * 9)
        assert not normalizer._pool._workers
        normalizer.normalize_batch(TERMS)
        normalizer.varied(top=1).normalize_batch(TERMS)
        assert [each.process.poll() for each in normalizer._pool._workers] == [None, None]
    assert None not in [each.process.poll() for each in normalizer._pool._workers]


def test_workers_show_the_journal_as_their_parent_does(own_db):
    live = LiveDatabase(own_db)
    assert live.normalizer().normalize("the wheezes").concept_id is None
    decide(live, "the wheezes", "C04")
    assert live.normalizer().normalize("the wheezes").concept_id == "C04"
    with cterm.Normalizer(own_db, jobs=2) as normalizer:
        decide(live, "fever", "C11")
        assert normalizer.normalize_batch(TERMS)["concept_id"][1:3].to_list() == ["C10", "C04"]


def test_the_parent_does_the_work_when_the_file_was_replaced(own_db, tree_db, tmp_path):
    with cterm.Normalizer(own_db, jobs=2) as normalizer:
        shutil.copy(tree_db, tmp_path / "new.duckdb").replace(own_db)
        assert normalizer.normalize_batch([*TERMS, "I10"])["concept_id"].to_list()[::6] == ["C04", None]


def test_batches_that_overlap_write_the_same_file(cli, mini_db, monkeypatch):
    monkeypatch.setattr(terms_module, "BATCH_ROWS", 7)
    lines = "".join(f"{term}\n{term} {number}\n" for number in range(4) for term in TERMS)
    one, two = (cli("query", "--db", mini_db, "--format", "jsonl", "--jobs", n, stdin=lines) for n in (1, 2))
    assert (two.code, two.out.count("\n"), two.out) == (0, 48, one.out)


def test_faults_are_told_in_a_line(cli, mini_db):
    assert "must be 1 or more" in cli("query", "--db", mini_db, "--jobs", 0, "asthma").err
    with cterm.Normalizer(mini_db, jobs=2) as normalizer, pytest.raises(cterm.CtermError, match="T999"):
        normalizer.normalize_batch(TERMS, types=["T999"] * 6)


def test_a_killed_worker_gives_one_error_and_no_file(cli, mini_db, tmp_path, monkeypatch):
    ask = pool._Worker.ask

    def killed(worker, *request):
        worker.process.kill()
        return ask(worker, *request)

    monkeypatch.setattr(pool._Worker, "ask", killed)
    run = cli("query", "--db", mini_db, "--jobs", 2, "--output", tmp_path / "out.csv", *TERMS)
    assert (run.code, run.err.count("\n")) == (1, 1)
    assert run.err.startswith("Error: A worker process stopped")
    assert not list(tmp_path.iterdir())


def test_a_worker_ends_with_its_input(mini_db):
    with cterm.Normalizer(mini_db, jobs=2) as normalizer:
        normalizer.normalize_batch(TERMS)
        process = normalizer._pool._workers[0].process
        process.stdin.close()
        assert process.wait() == 0


ANNOUNCING = """
from cterm.cli import main
from cterm.normalize import pool
ask = pool._Worker.ask
pool._Worker.ask = lambda *request: print(flush=True) or ask(*request)
main()
"""


@pytest.mark.skipif(os.name != "posix", reason="It signals a group of processes.")
def test_ctrl_c_gives_one_message(mini_db, tmp_path):
    (source := tmp_path / "terms.txt").write_text("".join(f"asthma {number}\n" for number in range(40_000)))
    options = ["--db", mini_db, "--jobs", "2", "--input", source, "--output", tmp_path / "out.csv"]
    with subprocess.Popen(
        [sys.executable, "-c", ANNOUNCING, "query", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[1] == "Stopped. No file was left half written.\n"
    assert list(tmp_path.iterdir()) == [source]
