"""The kernels under valgrind, which sees a stray access that no crash shows. $VALGRIND_ROUNDS makes the run longer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not shutil.which("valgrind") and not os.environ.get("CI"), reason="needs valgrind")
OVERRUN = """
import edge.native, numpy
kernels = edge.native.load("tracker")
frame, short = kernels.new("Frame"), numpy.zeros(2000, "uint8")
frame.address, frame.width, frame.height, frame.row_bytes, frame.pixel_bytes = short.ctypes.data, 1000, 3, 1000, 1
kernels.sample(frame, kernels.new("Patch"), 4.0, 2.0, 1.0, 1.0, 8, 2)
"""
MOTION_AND_EVENTS = """
import numpy, edge
from edge.sources.demo import MODEL
from tests.tracker.rough_use import fenced, random_picture
dice, zone = numpy.random.default_rng(0), {"name": "z", "polygon": [[0, 0], [90, 9], [40, 70]], "approach_s": 1}
config = {"socket": False, "log": False, "models": [str(MODEL)], "zones": [zone], "acquire": {"method": "motion"}}
with edge.Runtime(config) as runtime:
    runtime.track((0, 0, 20, 1))
    for n in range(60):
        picture = random_picture(dice) if n % 15 == 0 else picture
        moved = numpy.roll(picture, 7 * n * (n // 15 % 2), axis=1)  # at times the camera pans
        moved[20:60, 4 * (n % 15) :][:, :30] = 255
        runtime.step(fenced(moved, dice), n / 10)
"""


def faults_in_kernels(folder, *arguments):
    report = folder / "report.xml"
    options = ["--xml=yes", f"--xml-file={report}", "--undef-value-errors=no", "--leak-check=no", "--redzone-size=512"]
    subprocess.run(["valgrind", *options, sys.executable, *arguments], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    errors = ElementTree.parse(report).iter("error")
    return [error.findtext("what") for error in errors if "edge/compiled" in error.findtext("stack/frame/obj", "")]


def test_random_frames_strides_and_boxes_stay_in_bounds(tmp_path):
    rounds, methods = os.environ.get("VALGRIND_ROUNDS", "2"), ["dlcs", "scale-dlcs-paper", "tensor-transfer"]
    assert faults_in_kernels(tmp_path, "-m", "tests.tracker.rough_use", rounds, *methods) == []


def test_motion_and_event_kernels_stay_in_bounds(tmp_path):
    assert faults_in_kernels(tmp_path, "-c", MOTION_AND_EVENTS) == []


def test_an_overrun_would_be_seen(tmp_path):
    assert faults_in_kernels(tmp_path, "-c", OVERRUN)
