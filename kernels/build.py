"""Compile the kernels into one shared library for each unit and CPU variant."""

import argparse
import multiprocessing
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from kernels.aot.variants import VARIANTS

ROOT = Path(__file__).resolve().parent.parent
UNITS = sorted(path.parent.name for path in ROOT.glob("kernels/*/exports.py"))
FROM_LIBC = ("memcpy", "memmove", "memset")  # LLVM writes these calls itself, and they give the same bytes anywhere


def build(unit: str, arch: str, variants: list[str], out: Path, assembly: Path | None) -> None:
    # numba reads these at import. It must leave optimising to us, or it would do so for this machine's CPU.
    os.environ.update(NUMBA_OPT="0", NUMBA_LOOP_VECTORIZE="0", NUMBA_SLP_VECTORIZE="0")
    from kernels.aot import compiler

    exports = compiler.find_exports(unit)
    # numba never gives back what translating takes, and a Zero 2 W cannot hold that and the optimiser at once.
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        modules = child.submit(translate, unit).result()
    for name in variants:
        code, text = compiler.generate(modules, exports, arch, VARIANTS[arch][name])
        link(code, arch, out / f"{unit}-{name}.so")
        if assembly:
            (assembly / f"{unit}-{name}.s").write_text(text)


def translate(unit: str) -> list[str]:
    from kernels.aot import compiler

    return compiler.translate(compiler.find_exports(unit))


def link(code: bytes, arch: str, library: Path) -> None:
    """An undefined symbol here means that a kernel raises, allocates or calls libm."""
    linker = os.environ.get("LD") or ("ld" if arch == platform.machine() else f"{arch}-linux-gnu-ld")
    if not shutil.which(linker):
        package = "binutils" if arch == platform.machine() else f"binutils-{arch.replace('_', '-')}-linux-gnu"
        sys.exit(f"the linker {linker} is missing: install {package}, or name another in $LD")
    flags = ["-shared", "-s", "-z", "defs", "-z", "noexecstack", "-z", "max-page-size=16384"]  # a Pi 5 has 16 KiB pages
    flags += [f"--ignore-unresolved-symbol={name}" for name in FROM_LIBC]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "unit.o")
        source.write_bytes(code)
        subprocess.run([linker, *flags, "-o", library, source], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unit", nargs="?", choices=UNITS, help="default: all")
    parser.add_argument("--arch", choices=list(VARIANTS), default=platform.machine())
    parser.add_argument("--variant", action="append", help="default: all of the architecture")
    parser.add_argument("--out", type=Path, default=ROOT / "edge/compiled")
    parser.add_argument("--assembly", type=Path, help="a folder to write the assembly to")
    args = parser.parse_args()
    if not args.unit:
        for unit in UNITS:  # a process each, so that the memory of one is free before the next
            print(f"compiling the {unit} kernels for {args.arch}", flush=True)
            subprocess.run([sys.executable, "-m", "kernels.build", unit, *sys.argv[1:]], check=True)
        return
    for folder in filter(None, [args.out, args.assembly]):
        folder.mkdir(parents=True, exist_ok=True)
    build(args.unit, args.arch, args.variant or list(VARIANTS[args.arch]), args.out, args.assembly)


if __name__ == "__main__":
    main()
