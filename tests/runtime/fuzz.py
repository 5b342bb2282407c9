"""Fuzz the log's reader, the commands and the config under atheris. `make fuzz-runtime`, or give seconds for each.

`test_fuzz.py` runs the same checks on seeded mutations.
"""

import json
import subprocess
import sys
import tempfile
import zlib
from contextlib import nullcontext, suppress
from pathlib import Path

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(include=["edge"]) if __name__ == "__main__" else nullcontext():
    import msgspec
    import zstandard

    from edge.config import load_config
    from edge.outputs.log import layout, read_log, salvage
    from edge.runtime.runtime import Runtime
    from tests.runtime.rig import BOX, ROOT, made_up_frames, scene, write_log

COMMANDS = [
    {"command": "track", "box": BOX},
    {"command": "drop", "target": 1},
    {"command": "mark", "name": "wave", "start": 0.0, "end": "now", "target": 1},
    {"command": "mark", "name": "wave", "last_s": 2.5},
    {
        "command": "zone",
        "zone": {"name": "a", "polygon": [[0, 0], [90, 0], [90, 90]], "approach_s": 1, "size": [160, 120]},
    },
    {"command": "zone", "zone": {"name": "b", "line": [[60, 0], [60, 90]], "feet": True}},
    {"command": "unzone", "name": "a"},
    {"command": "status"},
]


def damaged_segments(folder):
    """Whatever is done to a segment, only messages that were written come out."""
    write_log(folder, made_up_frames(70, events=[3], idle=range(10, 65)))
    (path,) = folder.glob("*.mcap")
    written = {repr(message) for message in read_log(path)}

    def check(data):
        path.write_bytes(data)
        assert all(repr(message) in written for message in read_log(path, on_damage=id))

    return [path.read_bytes()], check


def foreign_chunks(folder):
    """A chunk with a good CRC and any content, as another program might write, gives dicts or a report."""
    sample = (ROOT / "tests/runtime/version-1").glob("log/*.mcap")
    seeds = [chunk for path in sample for chunk in salvage.chunks(path.read_bytes(), 0, 2**64, print)]

    def check(content):
        packed = zstandard.compress(content)
        head = layout.CHUNK.pack(
            6, 44 + len(packed), 0, 2**63, len(content), zlib.crc32(content), layout.ZSTD, len(packed)
        )
        (folder / "a.mcap").write_bytes(head + packed)
        for message in read_log(folder / "a.mcap", types=layout.TOPICS, start=0.1, on_damage=id):
            assert isinstance(message, dict)

    return seeds, check


def commands(folder):
    """Each command gets one reply, and the frames go on."""
    runtime, frames = Runtime({"socket": False, "log": False}), [0]
    runtime.step(scene(0), 0)

    def check(line):
        try:
            command = msgspec.json.decode(line)
        except (ValueError, RecursionError):
            return
        answers = []
        runtime.submit(command, answers.append)
        frames[0] += 1
        msgspec.json.encode([runtime.step(scene(frames[0]), frames[0] / 30), answers])
        assert len(answers) == 1
        if answers[0].get("target", 0) % 2:
            runtime.drop()

    return [json.dumps(command).encode() for command in COMMANDS], check


def configs(folder):
    """A config is taken, or refused with a ValueError."""

    def check(data):
        (folder / "config.toml").write_bytes(data)
        with suppress(ValueError):
            load_config(folder / "config.toml").shown()

    return [(ROOT / "tests/runtime/version-1/config.toml").read_bytes()], check


TARGETS = {target.__name__: target for target in (damaged_segments, foreign_chunks, commands, configs)}

if __name__ == "__main__":
    seconds = sys.argv[1] if sys.argv[1:] else "60"
    if len(sys.argv) < 4:  # libFuzzer ends its process, so each target gets its own
        for name in TARGETS:
            with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:  # ten times as fast as a disk
                subprocess.run([sys.executable, __file__, seconds, name, scratch], check=True)
    else:
        corpus = Path(sys.argv[3], "corpus")
        corpus.mkdir()
        seeds, check = TARGETS[sys.argv[2]](corpus.parent)
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        atheris.Setup(
            [
                __file__,
                str(corpus),
                f"-max_total_time={seconds}",
                "-timeout=10",
                "-verbosity=0",
                "-print_final_stats=1",
            ],
            check,
        )
        atheris.Fuzz()
