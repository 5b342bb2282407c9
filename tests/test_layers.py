"""Which package may import which."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BASE = {
    f"edge.{name}"
    for name in [
        "addresses",
        "checking",
        "detections",
        "errors",
        "files",
        "free_size",
        "geometry",
        "known_models",
        "messages",
        "native",
        "networks",
        "places",
        "settings",
    ]
}
MAY_IMPORT = {
    "edge/settings": {"edge.addresses", "edge.errors", "edge.places"},
    "edge/config.py": BASE,
    "edge/follow": BASE,
    "edge/detect": BASE,
    "edge/tracks": BASE | {"edge.follow", "edge.detect"},
    "edge/events": BASE,
    "edge/sources": BASE | {"edge.config"},
    "edge/outputs": BASE | {"edge.events", "edge.config"},
    "edge/history": BASE | {"edge.outputs", "edge.sources"},
    "edge/page": BASE | {"edge.outputs", "edge.history", "edge.follow", "edge.config"},
    "kernels": {"kernels"},
}
IMPURE = {"time", "datetime", "threading", "socket", "subprocess", "random"}


def imports(path):
    """Each as `package` or `edge.part`."""
    names, nodes = set(), [ast.parse(path.read_text())]
    for node in nodes:
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {f"{node.module}.{alias.name}" for alias in node.names}
        else:
            nodes += ast.iter_child_nodes(node)
    return {".".join(name.split(".")[: 2 if name.startswith("edge.") else 1]) for name in names}


def files(place):
    found = [ROOT / place] if place.endswith(".py") else sorted((ROOT / place).rglob("*.py"))
    assert found
    return found


@pytest.mark.parametrize("place", MAY_IMPORT)
def test_a_part_imports_only_what_lies_under_it(place):
    allowed = MAY_IMPORT[place] | {place.replace("/", ".")}
    for path in files(place):
        assert {name for name in imports(path) if name.startswith(("edge", "kernels"))} <= allowed, path


def test_nothing_points_back_and_nothing_installed_needs_the_compiler():
    for path in files("edge"):
        assert "edge_tools" not in imports(path), path
    for path in files("edge") + files("tools"):
        assert not imports(path) & {"kernels", "numba", "llvmlite"}, path


def test_the_pipeline_knows_no_clock_thread_or_socket():
    program = """
import sys, edge.runtime.pipeline, edge.follow.doubt
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("edge.")))"""
    loaded = [Path(name) for name in subprocess.check_output([sys.executable, "-c", program], text=True).split()]
    assert len(loaded) > 10
    assert {path.name: imports(path) & IMPURE for path in loaded if imports(path) & IMPURE} == {}
