"""Coverage-guided fuzzing of the model file, label sheets and CSV streams: fuzz.py [SECONDS]."""

import json
import logging
import math
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

V1 = Path(__file__).with_name("v1")
SHEETS = [
    b'\xef\xbb\xbfFalls;;\r\nStream;Event;Start (s);End\r\na;fall;0:01,5;2 s\r\n"a";\'=1;1,25;3\r\n',
    b"stream,event,start,end\na/1,fall,1.5,1:02:03\n# note\n,,,\n",
    b"stream,time,x,y,w,h,note\na,0,1,2,3,4,ok\na,0:01,1.5,2,3,4,\nb/1,0,,,,,lost\na,2,1e3,-2,3,nan,\n",
]


def small_model():
    """Short enough for a change to land on something other than a weight."""
    model = json.loads((V1 / "model.json").read_text())
    event = model["events"][0]
    event["encoder"]["channels"] = [{**event["encoder"]["channels"][0], "centres": [0] * 64, "sharpness": [1] * 64}]
    event["scorer"]["weights"] = [[1] * 65] * 3
    return json.dumps(model, separators=(",", ":")).encode()


def try_model(data):
    """What loads must run, and give numbers."""
    from edge.events.detector import EventDetector
    from edge.events.model import decode_model

    try:
        model = decode_model(data)
    except ValueError:
        return False
    detector = EventDetector(model)
    for frame, time in enumerate((0, 0.03, 0.03, 0.5, 1, 1.4, 2, 1e9)):
        detector.update(time, [(-3.0) ** frame] * len(model.inputs))
        assert all(score < math.inf for score in detector.scores.values())
    return True


def try_sheet(data, path):
    from edge_tools.training.csv_streams import read_csv
    from edge_tools.training.labels import apply_labels, read_labels
    from edge_tools.training.streams import Recordings, Stream

    stream = Stream("a", "a", "a", np.arange(5.0), np.ones((5, 4)))
    recordings, read = Recordings(("x", "y", "w", "h"), [stream]), False
    path.write_bytes(data)
    with suppress(ValueError):
        labels, read = read_labels(path), True
        assert all(-math.inf < label.start < label.end < math.inf and label.event for label in labels)
        apply_labels(recordings, labels)
    with suppress(ValueError):
        streams, read = read_csv(path).streams, True
        assert all(sorted(one.times) == list(one.times) and abs(one.values).max() <= 1e15 for one in streams)
    return read


def main(seconds="120"):
    import atheris

    with atheris.instrument_imports(include=["edge.events", "edge_tools"]):
        import edge_tools.training.csv_streams
        import edge_tools.training.labels  # noqa: F401
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, seed in enumerate([small_model(), *SHEETS]):
            (corpus / str(number)).write_bytes(seed)
        atheris.Setup(
            [sys.argv[0], str(corpus), f"-max_total_time={seconds}", "-timeout=10"],
            lambda data: try_model(data) if data.startswith(b"{") else try_sheet(data, Path(scratch, "sheet.csv")),
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
