import json
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.sources.demo import Scene

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path):
    """Run a command as a user would: outside the checkout, and without its code on the path."""
    env = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "EDGETRACK_VARIANT")}
    env |= {"XDG_STATE_HOME": str(tmp_path), "XDG_RUNTIME_DIR": str(tmp_path), "PIP_COMPILE": "0"}

    def finished(*command, status=0, **more):
        result = subprocess.run(command, cwd=tmp_path, env=env | more, capture_output=True, text=True, timeout=900)
        assert result.returncode == status, result.stdout[-3000:] + result.stderr[-3000:]
        return result.stderr if status else result.stdout

    return finished


@pytest.fixture
def wheel():
    def built(arch):
        [path] = ROOT.glob(f"dist/edgetrack-*_{arch}.whl")
        return path

    return built


@pytest.fixture
def arm_python(run, wheel, tmp_path):
    """Run a script on the aarch64 wheel under qemu, and give the JSON that it prints."""
    platform = ["--platform", "linux_aarch64", "--no-deps", "--no-compile", "--target", "wheel"]
    run(sys.executable, "-m", "pip", "install", *platform, wheel("aarch64"))

    def printed(suite, cpu, *script, status=0, **env):
        root = ROOT / "build" / suite
        qemu = ["qemu-aarch64", "-L", root, "-cpu", cpu, "-E", f"PYTHONPATH={tmp_path}/wheel:{root}/site"]
        output = run(*qemu, root / "usr/bin/python3", *script, status=status, **env)
        return output if status else json.loads(output)

    return printed


@pytest.fixture(params=["demo", "David3"])
def clip(request, tmp_path):
    """Raw frames, since decoders differ between CPUs. The target is hidden for a while, so that it is searched for."""
    if request.param == "demo":
        scene = Scene()
        frames, box = [image for image, _ in islice(scene, 90)], scene.true_box(0)
    else:
        video = cv2.VideoCapture(str(request.getfixturevalue("data") / "tracking/otb/David3.mp4"))
        frames, box = [video.read()[1] for _ in range(90)], (82, 199, 35, 131)
    frames[50:65] = [np.full_like(frames[0], 90)] * 15
    np.savez(tmp_path / "clip.npz", frames=frames, box=box)
    return tmp_path / "clip.npz"
