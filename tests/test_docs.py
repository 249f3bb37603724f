"""The manual names every command and option, its examples are true, and its links lead somewhere."""

import csv
import re
import shlex
from functools import cache
from urllib.parse import unquote

import openpyxl
import pytest
from manual import PAGES, ROOT, with_real_output
from typer.main import get_command

from cterm.cli import make_app

TUTORIAL = ROOT / "docs" / "tutorial.md"
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(command, name="cterm"):
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


COMMANDS = dict(commands(get_command(make_app())))


def is_mentioned(words):
    return re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", MANUAL) is not None


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ +(.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_command_and_its_options_are_documented(name):
    options = [[*option.opts, *option.secondary_opts] for option in COMMANDS[name].params]
    # One spelling will do for a switch such as --borrow/--no-borrow.
    wanted = [[name], *(spellings for spellings in options if spellings[0].startswith("-"))]
    assert [spellings[0] for spellings in wanted if not any(map(is_mentioned, spellings))] == []


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("data/*/README.md"))], ids=page_name
)
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    links = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[[^]^]+\]: +(\S+)", text)
    assert [link for link in links if not re.match(r"\w+:", link) and not resolves(link, page)] == []


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    """Run a page's examples, once: its text with their output, and the folder that they wrote to."""

    @cache
    def follow(page):
        folder = tmp_path_factory.mktemp("manual")
        return with_real_output(page, folder), folder

    return follow


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_the_examples_print_what_the_page_shows(page, followed):
    """After a change that is meant, `python tests/manual.py` brings the pages up to date."""
    assert followed(page)[0] == page.read_text(encoding="utf-8")


def test_the_tutorials_workbook_has_each_visit_with_its_code(followed):
    header, *rows = openpyxl.load_workbook(followed(TUTORIAL)[1] / "may-coded.xlsx").active.values
    assert header[:3] == ("Visit", "Diagnosis", "Drug")
    wanted = ("Visit", "Diagnosis", "concept_id", "code_ICD10CM")
    visits = [dict(zip(header, row, strict=True)) for row in rows]
    assert [tuple(visit[name] for name in wanted) for visit in visits] == [
        ("001", "HTN", "C0020538", "I10"),
        ("002", "pain in L knee", "ICD10CM:M25.562", "M25.562"),
        ("003", "sugar trouble", "ICD10CM:E11.9", "E11.9"),
        ("004", "Sugar trouble", "ICD10CM:E11.9", "E11.9"),
        ("005", "did not attend", None, None),
        ("006", "k219", "ICD10CM:K21.9", "K21.9"),
        ("007", "r/o pneumonia", None, None),
    ]
    assert visits[0]["Drug"] == "Lipitor 40 mg qhs"
    assert [visit["stage"] for visit in visits[2:5]] == ["reviewed"] * 3
    assert [visit["status"] for visit in visits[:6]] == [*["matched"] * 4, "no_concept", "matched"]


def test_the_tutorials_sssom_file_has_each_mapping_once(followed):
    lines = (followed(TUTORIAL)[1] / "may.sssom.tsv").read_text(encoding="utf-8").splitlines()
    rows = list(csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t"))
    mappings = [(row["subject_label"], row["object_id"]) for row in rows]
    assert len(mappings) == len(set(mappings))
    assert ("HTN", "ICD10CM:I10") in mappings
    exact = [
        pair for pair, row in zip(mappings, rows, strict=True) if row["predicate_id"] == "skos:exactMatch"
    ]
    assert exact == [
        ("HTN", "UMLS:C0020538"),
        ("pain in L knee", "ICD10CM:M25.562"),
        ("sugar trouble", "ICD10CM:E11.9"),
        ("Sugar trouble", "ICD10CM:E11.9"),
        ("did not attend", "sssom:NoTermFound"),
        ("k219", "ICD10CM:K21.9"),
        ("r/o pneumonia", "sssom:NoTermFound"),
    ]
    decided = {row["subject_label"] for row in rows if "Manual" in row["mapping_justification"]}
    assert decided == {"sugar trouble", "Sugar trouble", "did not attend"}


def test_the_commands_that_need_a_download_have_real_options():
    lines = re.findall(
        r"(?m)^(?:\$ )?(cterm (?!is at)[a-z][^|&\n]*)", "\n".join(re.findall(r"(?ms)^```\w.*?^```", MANUAL))
    )
    assert len(lines) > 40
    for words in (shlex.split(line, comments=True) for line in lines):
        command = COMMANDS.get(" ".join(words[:3])) or COMMANDS[" ".join(words[:2])]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, words
