"""Compile the kernels while a wheel is built, for the architecture in $EDGETRACK_ARCH or else this machine's."""

import os
import platform
import runpy
import subprocess
import sys
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HAS_KERNELS = sys.platform == "linux"  # elsewhere the package still reads and replays logs


class CompileKernels(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        """Named here rather than in [build-system], where a 32-bit system would fail on numba before hearing why."""
        if not HAS_KERNELS:
            return []
        runpy.run_path(f"{self.root}/kernels/host.py")
        return self.metadata.core.optional_dependencies["build"]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not HAS_KERNELS:
            return
        arch = os.environ.get("EDGETRACK_ARCH", platform.machine())
        command = [sys.executable, "-m", "kernels.build", "--arch", arch]
        if version != "editable":  # an editable install loads them from the checkout
            self.scratch = tempfile.TemporaryDirectory()  # goes when the hook does
            command += ["--out", self.scratch.name]
            build_data["force_include"][self.scratch.name] = "edge/compiled"
        subprocess.run(command, cwd=self.root, check=True)
        build_data.update(pure_python=False, tag=f"py3-none-linux_{arch}")
