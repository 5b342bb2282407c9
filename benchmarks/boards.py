"""Estimate the tracker kernels' time a frame on each Raspberry Pi, without a board: `make bench-boards`.

qemu runs the aarch64 wheel on the demo scene and logs each block of kernel code that it executes. That gives the exact
stream of instructions. llvm-mca's model of each CPU then times evenly spaced windows of the stream. It takes every load
to hit the first cache and every branch to be predicted, and Python is left out, so a board will be slower.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import zipfile
from itertools import islice
from pathlib import Path

import numpy as np

from edge.sources.demo import Scene

ROOT = Path(__file__).resolve().parent.parent
# The CPU for qemu, llvm-mca's model and the GHz. LLVM times an A76 as an A57; a Neoverse N1 is the A76's own sibling.
BOARDS = {
    "Zero 2 W": ("cortex-a53", "cortex-a53", 1.0),
    "Pi 3 B+": ("cortex-a53", "cortex-a53", 1.4),
    "Pi 4": ("cortex-a53", "cortex-a72", 1.8),
    "Pi 5": ("cortex-a76", "neoverse-n1", 2.4),
}
WARM_UP, FRAMES = 100, 12  # by then the learner's budget is full
WINDOWS, WINDOW = 200, 2000

# Runs on the emulated board. Warming up uses a second copy of the library, at addresses that are not logged.
GUEST = """
import ctypes, os, shutil, sys, numpy, edge, edge.native as native
method, warm_up, clip = sys.argv[1], int(sys.argv[2]), numpy.load("clip.npz")
library, path = native.load("tracker"), native.FOLDER / f"tracker-{native.variant()}.so"
copy = native.Library(shutil.copy(path, "./logged.so"))
spans = [line.split()[0].split("-") for line in open("/proc/self/maps") if "logged.so" in line]
print(spans[0][0], spans[-1][1], flush=True)
if os.path.exists("go"):
    frames, tracker = clip["frames"], edge.Tracker(method)
    tracker.init(frames[0], clip["box"])
    for index, frame in enumerate(frames[1:]):
        if index == warm_up:
            for name, function in vars(library).items():
                if hasattr(function, "argtypes"):  # point each function at its twin, wherever it is held
                    twin = ctypes.cast(getattr(copy, name), ctypes.c_void_p).value
                    ctypes.c_void_p.from_address(ctypes.addressof(function)).value = twin
        assert tracker.update(frame)[0]
"""


def output(*command: object, **more: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE, **more).stdout


def trace(folder: Path, cpu: str, method: str, llvm: str) -> tuple[np.ndarray, dict[int, str]]:
    """The address of every instruction executed in FRAMES frames, and the text of each."""
    root = ROOT / "build/bookworm"
    qemu = ["qemu-aarch64", "-L", root, "-cpu", cpu, "-E", f"PYTHONPATH={folder}:{root}/site", "-E", "PYTHONHASHSEED=0"]
    guest = [root / "usr/bin/python3", "-B", "-c", GUEST, method, WARM_UP]
    (folder / "go").unlink(missing_ok=True)
    low, high = (span := output(*qemu, *guest, cwd=folder)).split()
    (folder / "go").touch()
    logging = ["-d", "in_asm,exec,nochain", "-dfilter", f"0x{low}..0x{high}", "-D", "log"]
    if output(*qemu, *logging, *guest, cwd=folder) != span:
        sys.exit("the library was loaded at another address the second time")

    base, blocks, executed, block = int(low, 16), {}, [], []
    with (folder / "log").open() as log:
        for line in log:
            if line.startswith("Trace"):
                executed.append(blocks[int(line.split("/")[1], 16) - base])
            elif line.startswith("IN:"):
                block = []
            elif line.startswith("0x"):
                block.append(int(line.partition(":")[0], 16) - base)
                blocks[block[0]] = block
    listing = output(f"llvm-objdump{llvm}", "-d", "--no-show-raw-insn", "--mattr=+all", folder / "logged.so")
    text = {int(at, 16): code for at, code in re.findall(r"^ +([0-9a-f]+):\s+(.*)", listing, re.MULTILINE)}
    return np.concatenate(executed), text


def cycles_each(addresses: np.ndarray, text: dict[int, str], model: str, llvm: str) -> float:
    lines = ["here:"]
    for start in np.linspace(0, len(addresses) - WINDOW, WINDOWS).astype(int):
        lines += ["# LLVM-MCA-BEGIN", *(text[at] for at in addresses[start : start + WINDOW]), "# LLVM-MCA-END"]
    source = re.sub(r"0x[0-9a-f]+ <.*>|//.*", lambda found: "here" * found[0].startswith("0x"), "\n".join(lines))
    source = re.sub(r"^bl(r?)\t", r"b\1\t", source, flags=re.MULTILINE)  # a call would be charged 100 cycles
    source = re.sub(r"^ret$", "br x30", source, flags=re.MULTILINE)
    views = ["--all-views=false", "--summary-view", "--iterations=1"]
    report = output(f"llvm-mca{llvm}", "-mtriple=aarch64", f"-mcpu={model}", *views, input=source)
    return float(np.mean([int(count) for count in re.findall(r"Total Cycles: +(\d+)", report)])) / WINDOW


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="dlcs")
    parser.add_argument("--llvm", default="-19", help="the suffix of llvm-mca and llvm-objdump, version 17 or newer")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, scene = Path(name), Scene()
        [wheel] = ROOT.glob("dist/*_aarch64.whl")
        zipfile.ZipFile(wheel).extractall(folder)
        frames = [image for image, _ in islice(scene, 1 + WARM_UP + FRAMES)]
        np.savez(folder / "clip.npz", frames=frames, box=scene.true_box(0))
        traces = {cpu: trace(folder, cpu, args.method, args.llvm) for cpu in {cpu for cpu, _, _ in BOARDS.values()}}
    print("| Board | Model | Instructions a frame | On vectors | Estimate |\n|---|---|---|---|---|")
    for board, (cpu, model, ghz) in BOARDS.items():
        addresses, text = traces[cpu]
        vector = np.isin(addresses, [at for at, code in text.items() if re.search(r"\b[vq]\d", code)]).mean()
        count = len(addresses) / FRAMES
        ms = count * cycles_each(addresses, text, model, args.llvm) / ghz / 1e6
        print(f"| {board} | {model}, {ghz} GHz | {count / 1e6:.2f} million | {vector:.0%} | {ms:.2f} ms |")


if __name__ == "__main__":
    main()
