"""Pictures from a running edgetrack, for `ctl snapshot` and `watch --picture`."""

import base64
import logging
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from edge.client import Client
from edge.messages import Message

WAIT_S = 0.8  # an alert matters more than its picture
KEEP_S = 600.0  # a program may wait for its turn, and then take its time
MAX_KEPT = 300


def fetch(client: Client, **request: Any) -> bytes:
    return base64.b64decode(client.command("snapshot", **request)["jpeg"])


class AlertPictures:
    """They lie in a folder that only this user can read, and go after a while, or with this program."""

    def __init__(self, client: Client) -> None:
        self._client, self._folder = client, TemporaryDirectory(prefix="edgetrack-")
        self._kept: deque[tuple[float, Path]] = deque()
        self._count = 0

    def attach(self, alerts: list[Message]) -> list[Message]:
        """Call this often, also with nothing."""
        while self._kept and (len(self._kept) > MAX_KEPT or monotonic() - self._kept[0][0] > KEEP_S):
            self._kept.popleft()[1].unlink(missing_ok=True)
        return [self._with_picture(alert) if alert["type"] == "event" else alert for alert in alerts]

    def close(self) -> None:
        self._folder.cleanup()

    def _with_picture(self, event: Message) -> Message:
        self._count += 1
        path = Path(self._folder.name, f"{self._count}.jpg")
        try:
            jpeg = fetch(self._client, timeout_s=WAIT_S, time=event["time"], target=event["target"])
            path.parent.mkdir(0o700, exist_ok=True)  # the system may have tidied it away over the months
            path.write_bytes(jpeg)
        except (OSError, ValueError) as error:
            logging.getLogger("edge").warning("This alert has no picture: %s", error)
            return event
        self._kept.append((monotonic(), path))
        return {**event, "picture": str(path)}
