"""What a person is told when a command fails: one line, with no secret in it and nothing that steers a terminal."""

import logging
import re
import traceback
from collections.abc import Sequence
from pathlib import PurePath

from edge.addresses import redact
from edge.errors import InputError
from edge_tools.narrator import printable

MISTAKE, INTERNAL = 2, 70
EXTRAS = {
    "onnxruntime": "onnx",
    "scipy": "tools",
    "sklearn": "tools",
    "threadpoolctl": "tools",
    "tqdm": "tools",
    "matplotlib": "tools",
    "pyarrow": "parquet",
    "distributed": "dask",
}


class OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def explain(error: Exception, words: Sequence[str]) -> tuple[str, int]:
    """The line, and the exit status. `words` are what was typed."""
    status = MISTAKE
    if isinstance(error, ModuleNotFoundError):
        package = (error.name or "").partition(".")[0]
        extra = f"[{EXTRAS[package]}]" if package in EXTRAS else ""
        cause = f"this needs {package}; in edgetrack's source folder, run: pip install '.{extra}'"
    elif isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    elif isinstance(error, InputError):
        cause = str(error)
    else:
        frame, status = traceback.extract_tb(error.__traceback__)[-1], INTERNAL
        place = f"{PurePath(frame.filename).name}, line {frame.lineno}"
        cause = f"internal error, not your mistake; please report it: {type(error).__name__} in {place}: {error}"
    for address in (word.strip() for word in words if redact(word) != word):
        for quoted in address, str(PurePath(address)):
            cause = cause.replace(quoted, redact(quoted))
        cause = re.sub(r"\S+?(?=[;:,')]?(\s|$))", lambda word: redact(word[0]), cause)  # where it is quoted in part
    return printable(" ".join(cause.splitlines())), status
