from itertools import islice

import numpy as np

import edge
from edge.config import load_config
from edge.sources import demo, open_source


def test_the_balloon_is_hidden_found_again_and_its_dive_flagged_before_it_is_over(cli, tmp_path):
    assert cli("run", "demo", "--socket", "off", "--log", tmp_path)[0] == 0
    scene, messages = demo.Scene(), list(edge.read_log(tmp_path))
    targets = [message["targets"][0] for message in messages if message["type"] == "frame"]
    assert targets[round(scene.flight.hidden[0] * scene.fps)]["state"] == "lost"
    assert np.abs(np.subtract(targets[-1]["box"], scene.true_box(-1))).max() < 25
    start, end = (message for message in messages if message["type"] == "event")
    ((begins, ends),) = scene.flight.dives
    assert (start["name"], start["phase"], end["phase"]) == ("dive", "start", "end")
    assert begins < start["time"] < begins + 0.5 * (ends - begins)


def test_the_demo_plays_at_the_rate_asked_for():
    assert [time for _, time in islice(open_source(load_config({"source": "demo", "fps": 10})), 3)] == [0, 0.1, 0.2]
