"""Load the compiled kernels, in the fastest variant that this CPU can run."""

import ctypes
import json
import os
import platform
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.errors import InputError

FOLDER = Path(__file__).with_name("compiled")
CACHE_LINE = 64
SMALL_BYTES = 2048
_AT_HWCAP = 16
_CORTEX_A76 = sum(1 << bit for bit in (8, 9, 10, 12, 15, 20))  # atomics, fphp, asimdhp, asimdrdm, lrcpc, asimddp
_X86_NEEDS = {"avx2": ("AVX2", "FMA3", "F16C"), "vnni": ("AVX512_SKX", "AVX512VNNI")}
_PLAIN = {"int": ctypes.c_int64, "float": ctypes.c_double, "pointer": ctypes.c_void_p, "None": None}


def runnable_variants() -> list[str]:
    """The variants that this CPU can run, slowest first."""
    if platform.machine() == "aarch64":
        getauxval = ctypes.CDLL(None).getauxval
        getauxval.restype = ctypes.c_ulong
        return ["neon", "dotprod"] if getauxval(_AT_HWCAP) & _CORTEX_A76 == _CORTEX_A76 else ["neon"]
    core = "numpy.core" if np.__version__.startswith("1.") else "numpy._core"
    features = import_module(f"{core}._multiarray_umath").__cpu_features__
    return ["ssse3", *(name for name, needs in _X86_NEEDS.items() if all(map(features.get, needs)))]


@cache
def variant() -> str:
    """The variant in use: $EDGETRACK_VARIANT, or else the fastest."""
    runnable = runnable_variants()
    name = os.environ.get("EDGETRACK_VARIANT") or runnable[-1]
    if name not in runnable:
        raise InputError(f"EDGETRACK_VARIANT is {name!r}, but this CPU runs only {', '.join(runnable)}")
    return name


class Library:
    """A unit of kernels. Each export is an attribute, which releases the GIL and takes only its own records."""

    def __init__(self, path: Path) -> None:
        code = ctypes.CDLL(str(path))
        manifest = json.loads(ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(code, "manifest"))))
        self._records = {name: _structure(name, **layout) for name, layout in manifest["records"].items()}
        kinds: dict[str, Any] = _PLAIN | {name: ctypes.POINTER(record) for name, record in self._records.items()}
        for name, signature in manifest["functions"].items():
            function = code[name]
            *arguments, function.restype = (kinds[kind] for kind in signature)
            function.argtypes = arguments
            setattr(self, name, function)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"no kernel is named {name!r}")

    def new(self, record: str) -> Any:
        """Allocate a record, zeroed."""
        structure = self._records[record]
        if ctypes.sizeof(structure) < SMALL_BYTES:  # these are made by the thousand, and gain nothing by alignment
            return structure()
        return structure.from_buffer(allocate(ctypes.sizeof(structure)).data)


@cache
def load(unit: str) -> Library:
    path = FOLDER / f"{unit}-{variant()}.so"
    if not path.exists():
        raise ImportError(f"{path} is missing: install edgetrack with pip, or run `make` in a checkout")
    return Library(path)


def allocate(size: int) -> NDArray[np.uint8]:
    """Zeros that start on a cache line. Their pages are touched now, so that memory does not grow later."""
    memory = np.full(size + CACHE_LINE, 0, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size]


def view(field: Any) -> NDArray[Any]:
    """A record's array as a numpy array on the same memory."""
    return np.ctypeslib.as_array(field)


def _structure(name: str, size: int, fields: list[tuple[str, str, list[int], int]]) -> type[ctypes.Structure]:
    members: list[tuple[str, Any]] = []
    end = 0
    for key, element, shape, offset in fields:
        kind: Any = np.ctypeslib.as_ctypes_type(np.dtype(element))
        for length in reversed(shape):
            kind *= length
        members += [(f"_before_{key}", ctypes.c_char * (offset - end)), (key, kind)]
        end = offset + ctypes.sizeof(kind)
    return type(name, (ctypes.Structure,), {"_fields_": [*members, ("_end", ctypes.c_char * (size - end))]})
