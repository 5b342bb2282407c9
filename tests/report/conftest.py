import json
import time

import pytest

from edge_tools import cli


@pytest.fixture(autouse=True)
def zone():
    """Tests are in Berlin, where clocks went forward on 30 March 2025 and back on 26 October. Gives a way to move."""
    with pytest.MonkeyPatch.context() as patch:

        def move(name):
            patch.setenv("TZ", name)
            time.tzset()

        move("Europe/Berlin")
        yield move
    time.tzset()


@pytest.fixture
def edgetrack(capfd, tmp_path, monkeypatch):
    """Runs a command in a scratch folder and gives its output, or with `fails` its one line of complaint."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        capfd.readouterr()
        status = cli.main([*map(str, arguments)])
        out, err = capfd.readouterr()
        assert (status, err.count("\n") if fails else 1) == (2 if fails else 0, 1), err
        return err if fails else out

    return run


@pytest.fixture
def report(edgetrack):
    return lambda *arguments: json.loads(edgetrack("report", *arguments, "--json"))


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"
