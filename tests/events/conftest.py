import numpy as np
import pytest

from edge.events.model import load_model
from edge_tools.cli import main


class Signal:
    """Two noisy channels. In a `swell`, a rises while b wobbles; in a `dip`, a sinks. Each alone also happens."""

    length_s = 2.0

    def __init__(self, seed, duration_s=240, fps=30, every_s=12):
        random = np.random.default_rng(seed)
        self.times = np.arange(duration_s * fps) / fps
        self.values = random.normal(0, 0.05, (len(self.times), 2))
        self.events = []
        for number, slot in enumerate(np.arange(0, duration_s - every_s + 1, every_s)):
            start, name = round(slot + random.uniform(5, 7), 1), "dip" if number % 3 == 2 else "swell"
            self._add(start, rise=1 if name == "swell" else -1, wobble=name == "swell")
            self._add(slot + 1, rise=number % 2, wobble=1 - number % 2)
            self.events.append((name, start, start + self.length_s))

    def _add(self, start, rise, wobble):
        phase = np.clip((self.times - start) / self.length_s, 0, 1)
        self.values += np.column_stack([rise * np.sin(np.pi * phase), wobble * np.sin(4 * np.pi * phase)])

    def write(self, folder, stream="take"):
        rows = (f"{stream},{t:.4f},{a:.4f},{b:.4f}\n" for t, (a, b) in zip(self.times, self.values, strict=True))
        (folder / "data.csv").write_text("stream,time,a,b\n" + "".join(rows))
        labels = (f"{stream},{name},{start},{end}\n" for name, start, end in self.events)
        (folder / "labels.csv").write_text("stream,event,start,end\n" + "".join(labels))
        return folder / "data.csv", folder / "labels.csv"


@pytest.fixture(scope="session")
def signal():
    return Signal


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    """A model of `swell` and `dip`, from one long recording."""
    folder = tmp_path_factory.mktemp("signal")
    data, labels = Signal(0).write(folder)
    assert main(["train", str(data), "--labels", str(labels), "--out", str(folder / "model.json")]) == 0
    return folder / "model.json"


@pytest.fixture(scope="session")
def model(model_path):
    return load_model(model_path)


@pytest.fixture
def cli(capsys):
    """Run a command; gives its status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
