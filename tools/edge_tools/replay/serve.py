"""`--socket`: the log said again on a socket, as if it were happening now."""

import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from edge.messages import Message, reply
from edge.outputs.log.reader import OnDamage
from edge.outputs.socket import SocketServer
from edge_tools.replay.selection import Run

PATIENCE_S = 2.0  # a client that is behind holds the replay back this long, and then drops as it would live
LOOK_S = 0.002


def serve(path: Path, runs: list[Run], speed: float, on_damage: OnDamage) -> None:
    """Starts when the first client connects, so that it misses nothing. Each span follows the last with no pause."""
    latest: dict[str, Message] = {"status": {}, "hello": next(runs[0].messages({"hello"}), {})}
    frame: Message = {"frame": -1, "time": 0.0, "targets": [], "zones": {}}

    def obey(command: Any, answer: Callable[[Message], None]) -> None:
        if command != {"command": "status"}:
            answer(reply("this is a replay, which obeys only `status`"))
            return
        now = {"time": frame["time"], "frames": frame["frame"] + 1, "targets": frame["targets"], "socket": str(path)}
        known = {"problems": [], "counts": {}, **latest["status"], **latest["hello"], **now, "states": frame["zones"]}
        answer(reply(**{key: value for key, value in known.items() if key not in ("type", "seq")}))

    with closing(SocketServer(path, obey, latest["hello"])) as server:
        print(f"Waiting for a client on {path}", file=sys.stderr, flush=True)
        while not server.clients:
            sleep(10 * LOOK_S)
        keeping_up = True
        for messages in (run.between(*span, on_damage=on_damage) for run in runs for span in run.spans):
            zero = None
            for message in messages:
                if message["type"] == "frame":
                    zero = monotonic() - message["time"] / speed if zero is None else zero
                    if (wait_s := zero + message["time"] / speed - monotonic()) > 0:
                        sleep(wait_s)
                    frame = message
                elif message["type"] in latest:
                    if message == latest[message["type"]]:
                        continue
                    latest[message["type"]] = message
                server.publish([message], None)
                keeping_up = _caught_up(server, PATIENCE_S if keeping_up else 0)


def _caught_up(server: SocketServer, patience_s: float) -> bool:
    deadline = monotonic() + patience_s
    while server.behind:
        if monotonic() > deadline:
            return False
        sleep(LOOK_S)
    return True
