"""The manual names every command and option, its examples are true, and its links lead somewhere."""

import re
import shlex
from urllib.parse import unquote

import pytest
from manual import PAGES, ROOT, with_real_output
from typer.main import get_command

from cterm.cli import make_app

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


@pytest.mark.parametrize("page", [*PAGES, *sorted(ROOT.glob("data/*/README.md"))], ids=page_name)
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    links = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[[^]^]+\]: +(\S+)", text)
    assert [link for link in links if not re.match(r"\w+:", link) and not resolves(link, page)] == []


@pytest.mark.xdist_group("starter")
@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    """After a change that is meant, `python tests/manual.py` brings the pages up to date."""
    assert with_real_output(page, tmp_path) == page.read_text(encoding="utf-8")


def test_the_commands_that_need_a_download_have_real_options():
    lines = re.findall(
        r"(?m)^(?:\$ )?(cterm (?!is at)[a-z][^|&\n]*)", "\n".join(re.findall(r"(?ms)^```\w.*?^```", MANUAL))
    )
    assert len(lines) > 40
    for words in (shlex.split(line, comments=True) for line in lines):
        command = COMMANDS.get(" ".join(words[:3])) or COMMANDS[" ".join(words[:2])]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, words
