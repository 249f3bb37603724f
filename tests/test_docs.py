"""The manual names every command and option, and its links lead somewhere."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from typer.main import get_command

from cterm.cli import make_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def commands(command, name="cterm"):
    yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, f"{name} {word}")


COMMANDS = dict(commands(get_command(make_app())))


def is_mentioned(words):
    return re.search(rf"(?<![\w-]){re.escape(words)}(?![\w-])", MANUAL) is not None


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    links = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[[^]^]+\]: +(\S+)", text)
    assert [link for link in links if not re.match(r"\w+:", link) and not resolves(link, page)] == []
