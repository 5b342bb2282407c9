import json
import platform
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def demo_events(run, program):
    messages = map(json.loads, run(program, "run", "demo", "--json").splitlines())
    return [(message["name"], message["phase"]) for message in messages if message["type"] == "event"]


@pytest.mark.parametrize("wheel_file", sorted(ROOT.glob("dist/*.whl")), ids=lambda path: path.name)
def test_a_wheel_is_small_and_holds_only_its_own_kernels(wheel_file):
    assert wheel_file.stat().st_size < 1_000_000
    with zipfile.ZipFile(wheel_file) as archive:
        names = archive.namelist()
        machines = {archive.read(name)[18] for name in names if name.endswith(".so")}  # e_machine in the ELF header
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"edge", "edge_tools"}
    assert machines == {183 if "aarch64" in wheel_file.name else 62}


def test_installed_from_a_git_url_it_runs_without_numba(run, tmp_path):
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", f"git+{ROOT.as_uri()}")
    assert "numba" not in run("venv/bin/pip", "list")
    assert demo_events(run, "venv/bin/edgetrack") == [("dive", "start"), ("dive", "end")]
    assert "[tools]" in run("venv/bin/edgetrack", "eval", "tracking", ".", status=2)


def test_the_wheel_runs_on_the_oldest_stack(run, wheel):
    run(sys.executable, "-m", "venv", "venv")
    stack = ["numpy==1.24.2", "opencv-python-headless==4.11.*", "msgspec==0.21.*", "mcap==1.5.*"]
    run("venv/bin/pip", "install", wheel(platform.machine()), *stack, "pytest", "hypothesis", "av")
    assert demo_events(run, "venv/bin/edgetrack") == [("dive", "start"), ("dive", "end")]
    assert "dive" in run("venv/bin/edgetrack", "replay")
    cameras = [ROOT / "tests/cameras", "--override-ini=pythonpath=", "-p", "no:cacheprovider"]
    run("venv/bin/pytest", *cameras)


def test_the_tracker_needs_numpy_alone(run, wheel):
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--no-deps", wheel(platform.machine()), "numpy")
    program = """
import edge, numpy
frame = numpy.random.default_rng(0).integers(0, 256, (30, 40), "uint8").repeat(8, 0).repeat(8, 1)
tracker = edge.Tracker()
tracker.init(frame, (100, 100, 48, 48))
print(tracker.update(numpy.roll(frame, 6, axis=1))[1][0])
"""
    assert int(run("venv/bin/python", "-c", program)) == pytest.approx(106, abs=2)


def test_a_32_bit_system_hears_why_before_anything_is_fetched_for_it(run):
    program = f"""
import os, sys, hatchling.build
os.chdir({str(ROOT)!r})
sys.maxsize = 2**31 - 1
hatchling.build.get_requires_for_build_wheel()
"""
    [line] = run(sys.executable, "-c", program, status=1).splitlines()
    assert "32-bit" in line and "install the 64-bit Raspberry Pi OS" in line
