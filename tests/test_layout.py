"""What the linters cannot hold: ruff lets a module import a private name of its own package."""

import ast

from manual import ROOT


def test_no_module_imports_a_private_name():
    found = [
        f"{path.relative_to(ROOT)}: {each.name}"
        for folder in ("cterm", "migrations", "data/recipe")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom)
        for each in node.names
        if each.name.startswith("_") and not each.name.endswith("__")
    ]
    assert found == []
