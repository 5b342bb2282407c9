"""The decorators and types that kernels are written with."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Chars = NDArray[np.int8]
Shorts = NDArray[np.int16]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]

CACHE_LINE = 64
OPTIONS = {"error_model": "numpy", "_nrt": False}  # no division check and no reference counts, so no runtime

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)


def kernel(function: Function) -> Function:
    """Mark a function that other kernels call."""
    return cast(Function, njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def inline(function: Function) -> Function:
    """Mark a helper that must melt into the hot loop that calls it."""
    return cast(Function, njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, forceinline=True, **OPTIONS)(function))


def export(function: Function) -> Function:
    """Mark a kernel that Python calls too. Its annotations are its signature."""
    compiled: Any = kernel(function)
    compiled.exported = True
    return cast(Function, compiled)


def array(element: type[np.generic], *shape: int) -> Any:
    """Declare an array in a record."""
    return np.dtype((element, shape))


def record(fields: Class) -> Class:
    """Lay out a class of `int`, `float` and `array` fields as memory, with each array on a cache line."""
    layout: dict[str, Any] = {"names": [], "formats": [], "offsets": [], "aligned": True}
    end = 0
    for name, kind in fields.__annotations__.items():
        declared: Any = vars(fields).get(name, kind)
        field = np.dtype(declared)
        end += -end % (CACHE_LINE if field.shape else field.itemsize)
        layout["names"].append(name)
        layout["formats"].append(field)
        layout["offsets"].append(end)
        end += field.itemsize
    layout["itemsize"] = end + -end % CACHE_LINE
    cast(Any, fields).dtype = np.dtype(cast(Any, layout))
    return fields
