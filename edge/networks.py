"""Opening an ONNX file. Only this imports onnxruntime."""

import os
from pathlib import Path
from typing import Any

from edge.errors import InputError
from edge.free_size import without_shapes


def open_session(path: Path, free: bool = False) -> tuple[Any, Any]:
    """The session, and the options for its runs. With `free` it is not held to the input size that the file names."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = max(1, (os.cpu_count() or 1) // 2)  # the other cores are the frame loop's
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.enable_mem_pattern = False  # it would keep a plan for every size of input
    options.log_severity_level = 4  # errors reach us as exceptions
    try:
        model = without_shapes(path.read_bytes()) if free else str(path)
        session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise InputError(f"{path} is not an ONNX model that onnxruntime can load: {first_line(error)}") from None
    return session, onnxruntime.RunOptions()


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
