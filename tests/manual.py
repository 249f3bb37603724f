"""Run the examples of a page of the manual. As a script, write their output into the pages that are named.

A `console` block holds commands after "$ ", each with what it prints on standard output; where none is
shown, it only has to succeed. A `python` block prints the `text` block that follows it. An `sh` block, or one
under a comment that starts with "needs", takes a download or a server and is not run.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "sql" / "README.md"]

_BLOCK = re.compile(
    r"(?ms)^(?P<needs><!-- needs[^\n]*\n)?```(?:console\n(?P<console>.*?)^```"
    r"|python\n(?P<python>.*?)^```(?:\n\n```text\n(?P<printed>.*?)^```)?)"
)
_COMMAND = re.compile(r"(?ms)^\$ ([^\n]*<<'END'\n.*?^END|[^\n]*)\n(.*?)(?=^\$ |\Z)")


def with_real_output(page, folder):
    """The page's text, with each output replaced by what its example prints when run in `folder`."""
    tools = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": tools, "XDG_DATA_HOME": str(folder / "data"), "PYTHONUTF8": "1"}

    def run(*command):
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, f"{command[-1]}\n{done.stderr}"
        return re.sub(r"(?m) +$", "", done.stdout)

    def command(found):
        printed = run("bash", "-o", "pipefail", "-c", found[1])
        return f"$ {found[1]}\n{printed if found[2] else ''}"

    def block(found):
        if found["needs"]:
            return found[0]
        if found["console"]:
            return f"```console\n{_COMMAND.sub(command, found['console'])}```"
        printed = run(sys.executable, "-c", found["python"])
        return f"```python\n{found['python']}```" + (f"\n\n```text\n{printed}```" if found["printed"] else "")

    return _BLOCK.sub(block, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in map(Path, sys.argv[1:] or PAGES):
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(with_real_output(page, Path(scratch)), encoding="utf-8")
