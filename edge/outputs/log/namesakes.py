"""Runs in logs of format 1 have no id, so two of one board can have the same name. Their content tells them apart."""

import zlib
from collections import defaultdict
from collections.abc import Collection
from itertools import islice, product
from pathlib import Path

from edge.messages import Message
from edge.outputs.log.names import CLIP, Segment
from edge.outputs.log.reader import PUBLISHED, ignore, read_messages

OPENING = 600  # messages; a segment's first status is among them
SLACK_S, DRIFT = 5.0, 1e-3  # by which the wall clock may gain on the source's, and more with each second

Opening = dict[tuple[str, int], Message]  # by type and `seq`


def told_apart(files: Collection[Segment]) -> list[list[Segment]]:
    """The files of each run. If there are several runs, each gets an id that is made from how it begins."""
    folders: dict[Path, list[Segment]] = defaultdict(list)
    for file in sorted(file for file in files if file.kind != CLIP):
        folders[file.path.parent].append(file)
    runs: list[list[Segment]] = []
    for held in folders.values():
        is_mixed = len({segment.number for segment in held}) < len(held)  # logs were copied into one folder
        for piece in [[segment] for segment in held] if is_mixed else [held]:
            if same := next((run for run in runs if _are_one_run(run, piece)), None):
                same += piece
            else:
                runs.append(piece)
    if len(runs) < 2:
        return [list(files)]
    named = []
    for run in runs:
        homes = {segment.path.parent for segment in run}
        clips = [file for file in files if file.kind == CLIP and file.path.parent in homes]
        name = run[0].run._replace(id=f"{zlib.crc32(repr(_opening(min(run))).encode()):08x}")
        named.append([file._replace(run=name) for file in run + clips])
    return named


def _are_one_run(these: list[Segment], those: list[Segment]) -> bool:
    """Copies of a segment say the same. Segments that follow one another have one config, and clocks that agree."""
    first, second = sorted(min(product(these, those), key=lambda pair: abs(pair[0].number - pair[1].number)))
    before, after = _opening(first), _opening(second)
    if first.number == second.number:
        return all(after.get(key, message) == message for key, message in before.items())
    settings = [opening.get(("config", 0), {}).get("config", {}) for opening in (before, after)]
    if all(settings) and any(settings[0].get(key) != settings[1].get(key) for key in ("source", "log", "socket")):
        return False
    earlier, later = (next((it for it in one.values() if it["type"] == "status"), None) for one in (before, after))
    if not (earlier and later):
        return True
    passed_s = max(later["time"] - earlier["time"], later["seq"] - earlier["seq"] if not later["fps"] else 0)
    return bool(
        later["seq"] > earlier["seq"] and 0 <= later["wall"] - earlier["wall"] < passed_s * (1 + DRIFT) + SLACK_S
    )


def _opening(segment: Segment) -> Opening:
    messages = islice(read_messages([segment], types={*PUBLISHED, "config"}, on_damage=ignore), OPENING)
    return {(message["type"], message.get("seq", 0)): message for message in messages}
