"""Compile the kernels while a wheel is built, for the architecture in $EDGETRACK_ARCH or else this machine's."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileKernels(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        arch = os.environ.get("EDGETRACK_ARCH", platform.machine())
        self.scratch = tempfile.mkdtemp()
        command = [sys.executable, "-m", "kernels.build", "--arch", arch]
        if version != "editable":  # an editable install loads them from the checkout
            command += ["--out", self.scratch]
            build_data["force_include"][self.scratch] = "edge/compiled"
        subprocess.run(command, cwd=self.root, check=True)
        build_data.update(pure_python=False, tag=f"py3-none-linux_{arch}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.scratch)
