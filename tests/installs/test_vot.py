"""The real vot-toolkit, set up as the docs say, on a generated sequence."""

import json
import platform
import re
import sys
from pathlib import Path

import cv2

from edge.sources.demo import Scene

DOCS = Path(__file__).parents[2] / "docs/evaluating-trackers.md"
OFFLINE_VOT = "from vot.utilities import cli; cli.check_updates = lambda: (False, None); cli.main()"
STACK = """
title: Short experiments like those of 2016 and 2020
experiments:
  supervised:
    type: supervised
    repetitions: 1
    skip_initialize: 5
    analyses:
      - {type: supervised_average_ar, sensitivity: 30}
      - {type: supervised_eao_score, low: 10, high: 50}
  multistart:
    type: multistart
    analyses:
      - {type: multistart_average_ar}
      - {type: multistart_eao_score, low: 10, high: 50}
"""


def test_the_toolkit_gives_accuracy_robustness_and_eao(run, wheel, tmp_path):
    toolkit, ours = ["vot-toolkit==0.7.4", "attributee==0.1.9"], [f"{wheel(platform.machine())}[vot]"]
    for venv, packages in [("vot", toolkit), ("ours", ours)]:
        run(sys.executable, "-m", "venv", venv)
        run(f"{venv}/bin/pip", "install", "--no-compile", *packages)
    sequence, scene = tmp_path / "sequences/flight", Scene()
    (sequence / "color").mkdir(parents=True)
    for index in range(60):
        cv2.imwrite(str(sequence / f"color/{index + 1:08}.jpg"), scene.render(index))
    (sequence / "groundtruth.txt").write_text("".join(",".join(map(str, scene.true_box(i))) + "\n" for i in range(60)))
    (sequence / "anchor.value").write_text("1\n" + "0\n" * 58 + "-1\n")
    (sequence / "sequence").write_text("name=flight\n")
    (tmp_path / "sequences/list.txt").write_text("flight\n")
    (tmp_path / "stack.yaml").write_text(STACK)
    (tmp_path / "config.yaml").write_text("registry: [./trackers.ini]\nstack: ./stack.yaml\n")
    [registry] = re.findall(r"```ini\n(.*?)```", DOCS.read_text(), re.DOTALL)
    (tmp_path / "trackers.ini").write_text(registry.replace("/path/to/edgetrack/.venv", str(tmp_path / "ours")))

    run("vot/bin/python", "-c", OFFLINE_VOT, "evaluate", "edgetrack")
    run("vot/bin/python", "-c", OFFLINE_VOT, "analysis", "edgetrack", "--format", "json", "--name", "result")
    results = json.loads((tmp_path / "analysis/result.json").read_text())["results"]
    for experiment, unfailing in [("supervised", 0), ("multistart", 1)]:  # a count of failures; a share of frames
        [[accuracy, robustness, *_]], [[eao]] = results[experiment]["results"]
        assert accuracy > 0.6 and robustness == unfailing and eao > 0.6
