"""Run the blocks of the README and the docs that are marked `sh test` or `python test`.

A page's blocks run in order in one shell, in an empty folder. Python blocks with no shell block between them are one
program. A block inside an HTML comment runs too, which lets a page make its sample files out of sight.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import textwrap
from contextlib import suppress
from itertools import groupby
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(sh|python) test\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def run_blocks(text, folder):
    """Give the exit status and everything that was printed."""
    script = ["set -eux -o pipefail"]
    for number, (language, blocks) in enumerate(groupby(BLOCK.findall(text), key=lambda block: block[0])):
        code = "\n".join(textwrap.dedent(code) for _, code in blocks)
        if language == "python":
            (folder / f"example{number}.py").write_text(code)
            code = f"python '{folder}/example{number}.py'"
        script.append(code)
    (folder / "work").mkdir()
    with tempfile.TemporaryDirectory() as short, (folder / "output").open("w+") as output:  # socket paths are limited
        places = {"XDG_RUNTIME_DIR": short, "XDG_STATE_HOME": str(folder / "state")}
        shell = subprocess.Popen(
            ["bash", "-c", "\n".join(script)],
            cwd=folder / "work",
            env=os.environ | places | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        with suppress(subprocess.TimeoutExpired):
            shell.wait(300)
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)  # with whatever the page left in the background
        output.seek(0)
        return shell.wait(), output.read()


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    status, output = run_blocks(page.read_text(), tmp_path)
    assert status == 0, output[-5000:]


def test_a_failing_example_is_noticed(tmp_path):
    text = "```sh test\necho 41 > n\n```\n```python test\nn = int(open('n').read())\n```\n"
    status, output = run_blocks(text + "```python test\nraise SystemExit(n + 1)\n```\n```sh test\ntrue\n```", tmp_path)
    assert status == 42, output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
