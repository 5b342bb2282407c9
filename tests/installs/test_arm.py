"""The aarch64 wheel under qemu, on Bookworm's Python 3.11 with numpy 1.24.2 and OpenCV 4.11."""

import json
import sys
from pathlib import Path

import pytest

RESULTS = Path(__file__).with_name("results.py")


@pytest.mark.parametrize(("cpu", "variant"), [("cortex-a53", "neon"), ("cortex-a76", "dotprod")])
def test_each_cpu_takes_its_variant_and_gives_this_machines_bits(arm_python, run, clip, cpu, variant):
    here = json.loads(run(sys.executable, RESULTS, clip))
    frames = [row["messages"][0] for row in here["dlcs off"]]
    assert {frame["targets"][0]["state"] for frame in frames} == {"tracking", "lost"}
    assert len({str(frame.get("scores")) for frame in frames}) > 20

    there = arm_python("bookworm", cpu, RESULTS, clip)
    assert there.pop("variant") == variant
    [tensor_box] = there.pop("tensor off")[-1]["boxes"]  # it uses numpy's linear algebra, so it is only close
    assert tensor_box == pytest.approx(here["tensor off"][-1]["boxes"][0], abs=8)
    for name, rows in there.items():
        for index, (theirs, ours) in enumerate(zip(rows, here[name], strict=True)):
            assert theirs == ours, f"{name}, frame {index}"


def test_a_pi_4_takes_neon_and_refuses_dot_products(arm_python):
    program = ["-c", "import json, edge.native; print(json.dumps(edge.native.variant()))"]
    assert arm_python("bookworm", "cortex-a72", *program) == "neon"
    assert "runs only neon" in arm_python("bookworm", "cortex-a72", *program, status=1, EDGETRACK_VARIANT="dotprod")
