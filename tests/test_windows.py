"""What Windows does otherwise, as far as Linux can be made to do it."""

import mimetypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import cterm
from cterm.api.live import LiveDatabase
from cterm.db.journal import HAS_JOURNAL, journal_of
from cterm.files.output import replacing
from cterm.server.app import make_app

pytestmark = pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="it reads /proc")
CTERM = [sys.executable, "-m", "cterm"]
NONE = [{"term": "glimmer", "decision": "none"}]


@pytest.fixture
def open_files_stay(monkeypatch):
    """A file that this process has open cannot be replaced."""

    def replace(draft, path):
        for link in Path("/proc/self/fd").iterdir():
            with suppress(FileNotFoundError):
                if link.readlink() in (Path(draft).resolve(), Path(path).resolve()):
                    raise PermissionError(13, "Access is denied")
        os.rename(draft, path)  # noqa: PTH104
        return Path(path)

    monkeypatch.setattr(Path, "replace", replace)


def test_no_writer_holds_open_the_file_that_it_replaces(open_files_stay, cli, own_db, mini_release, tmp_path):
    (tmp_path / "d.csv").write_text("term,decision\nquux,none\n")
    cterm.annotate("Fever.", db=own_db)  # which keeps it open for a next call
    for command in (
        ["review", "import", tmp_path / "d.csv"],
        ["review", "forget", "quux"],
        ["build-db", mini_release, "--replace"],
    ):
        assert cli(*command, "--db", own_db).code == 0
    with LiveDatabase(own_db) as live:
        live.decide(NONE, "A")
        assert HAS_JOURNAL in live.normalizer().db.meta()
        live.fold()
    assert not journal_of(own_db).exists() and cterm.list_reviews(db=own_db)["term"].to_list() == ["glimmer"]


def test_a_reader_that_holds_the_database_is_named_and_no_decision_is_lost(
    open_files_stay, cli, own_db, tmp_path
):
    (tmp_path / "d.csv").write_text("term,decision\nquux,none\n")
    with cterm.Normalizer(own_db):
        run = cli("review", "import", tmp_path / "d.csv", "--db", own_db)
    assert run.code == 1 and "stop cterm serve" in run.err and "safe in its journal" in run.err
    assert cterm.list_reviews(db=own_db)["term"].to_list() == ["quux"]


def test_an_output_waits_for_a_short_read_and_names_a_long_one(open_files_stay, tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with path.open(), pytest.raises(cterm.CtermError, match="close the file if it is open"), replacing(path):
        pass
    threading.Timer(0.05, path.open().close).start()
    with replacing(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_fold_that_fails_says_why(own_db, number):
    with LiveDatabase(own_db) as live:
        live.decide(NONE, "A")
    refusing = "import pathlib, cterm.cli\ndef refuse(*_): raise PermissionError\n"
    refusing += "pathlib.Path.replace = refuse\ncterm.cli.main()"
    command = [sys.executable, "-c", refusing, "serve", "--port", "0", "--db", own_db]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(number)
        errors = process.communicate()[1]
    assert process.returncode == 1 and "Could not replace" in errors and "safe in its journal" in errors


@pytest.mark.parametrize(
    "command",
    ["query β-thalassemia", "sql SELECT'≥β'", "expand --text β≥HTN", "annotate --text β-thalassemia"],
)
def test_output_in_code_page_1252(mini_db, command):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONWARNDEFAULTENCODING": "1"}
    done = subprocess.run([*CTERM, *command.split(), "--db", mini_db], capture_output=True, env=environment)
    assert (done.returncode, "β" in done.stdout.decode()) == (0, True)
    assert not [line for line in done.stderr.splitlines() if b"cterm/" in line and b"EncodingWarning" in line]


def test_a_registry_that_calls_scripts_plain_text(mini_db):
    for suffix in ".js", ".css":
        mimetypes.add_type("text/plain", suffix)
    client = TestClient(make_app(LiveDatabase(mini_db)), base_url="http://localhost")
    assert client.get("/static/page.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/static/style.css").headers["content-type"].startswith("text/css")


def test_jobs_need_no_fork_and_no_guard_around_a_script(mini_db, tmp_path):
    (tmp_path / "script.py").write_text(
        "import os, sys\ndel os.fork, os.sched_getaffinity\nimport cterm\nfrom cterm.normalize import pool\n"
        "pool.FEWEST_SHARED, pool.TERMS_AT_ONCE = 2, 1\n"
        "with cterm.Normalizer(sys.argv[1], jobs=2) as normalizer:\n"
        "    print(*normalizer.normalize_batch(['asthma', 'fever'] * 2)['concept_id'], "
        "len(normalizer._pool._workers))\n"
    )
    done = subprocess.run([sys.executable, tmp_path / "script.py", mini_db], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("C04 C10 C04 C10 1\n", "")
