"""Clips: pictures of the seconds around each event, loss and mark, kept beside the log's segments."""

import math
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from edge.messages import Message
from edge.outputs import Output
from edge.outputs.clip_file import ClipFile
from edge.outputs.clips_config import ClipsConfig
from edge.outputs.log import clip_name
from edge.outputs.pictures import Image, Picture, Recent, encode, shrunk

LONGEST_SIDE_PX = 640
PICTURE_GAP_S = 0.09  # every third frame at 30 fps, and every frame at 10
MAX_WAITING = 10  # frames not yet encoded: a second's worth, and at most 16 MB
WRITE_GAP_S = 1.0  # a power cut loses about this much of a clip
LONGEST_FILE_S = 20.0  # the quota deletes whole files, and replay loads them whole
CLOSE_S = 0.5  # a stalled disk must not hold up the exit


class Clips(Output):
    """`make_room(bytes)` is the quota's. With `lossless`, as on a file, a frame waits for the encoder."""

    def __init__(
        self,
        config: ClipsConfig,
        folder: Path,
        board: str,
        run: int,
        make_room: Callable[[int], bool],
        lossless: bool = False,
    ) -> None:
        self._config, self._lossless, self._make_room = config, lossless, make_room
        self._paths = (folder / clip_name(board, run, number) for number in count())
        self._hello: Message = {}
        self._tracking: set[int] = set()
        self._due = self._keep_until = -math.inf
        self._owed = False  # something happened, and the encoder has not heard of it yet
        self._behind = False
        self._disk_problem: str | None = None
        self._file: ClipFile | None = None
        self._waiting: queue.Queue[tuple[Message, Image, bool] | None] = queue.Queue(MAX_WAITING)
        self._thread = threading.Thread(target=self._work, name="clips", daemon=True)
        self._thread.start()

    @property
    def problems(self) -> Sequence[str]:
        if self._disk_problem:
            return [f"clips are not being saved: {self._disk_problem}"]
        return ["clips are missing pictures: the disk or the encoder is behind"] if self._behind else []

    def publish(self, messages: list[Message], image: Image | None) -> None:
        for message in messages:
            kind = message["type"]
            if kind == "hello":
                self._hello = message
            elif kind in ("event", "mark") or (kind == "frame" and self._shows_a_loss(message)):
                self._keep_until, self._owed = message["time"] + self._config.after_s, True
        if image is None or (time := messages[0]["time"]) < self._due:
            return
        self._due = time + PICTURE_GAP_S
        self._behind = self._waiting.full() and not self._lossless
        if not self._behind:
            self._waiting.put((messages[0], shrunk(image, LONGEST_SIDE_PX), self._owed or time <= self._keep_until))
            self._owed = False

    def close(self) -> None:
        timeout_s = None if self._lossless else CLOSE_S
        with suppress(queue.Full):
            self._waiting.put(None, timeout=timeout_s)
            self._thread.join(timeout_s)

    def _shows_a_loss(self, frame: Message) -> bool:
        before, self._tracking = self._tracking, {target["id"] for target in frame["targets"] if target["box"]}
        return before != self._tracking and any(not t["box"] and t["id"] in before for t in frame["targets"])

    def _work(self) -> None:
        before, unwritten = Recent(self._config.before_s + PICTURE_GAP_S), list[Picture]()
        while item := self._waiting.get():
            frame, image, keep = item
            before.add(Picture(frame, encode(image)))
            if keep:
                unwritten += before.take()
            if not keep or frame["time"] - unwritten[0].frame["time"] >= WRITE_GAP_S:
                self._save(unwritten, last=not keep)
        self._save(unwritten + (before.take() if self._owed else []), last=True)

    def _save(self, pictures: list[Picture], last: bool) -> None:
        """Write the pictures and empty their list. After any failure, the next ones start a new file."""
        try:
            if pictures:
                if not self._make_room(sum(len(picture.jpeg) for picture in pictures) * 9 // 8):  # packed base64
                    raise OSError(0, "there is no room in the log's quota")
                self._file = self._file or ClipFile(next(self._paths), self._hello, pictures[0].frame["time"])
                self._file.write((frame["time"], jpeg) for frame, jpeg in pictures)
                self._disk_problem = None
                last |= pictures[-1].frame["time"] - self._file.start_s >= LONGEST_FILE_S
        except OSError as error:
            self._disk_problem, last = error.strerror, True
        pictures.clear()
        if last and self._file:
            with suppress(OSError):  # the pictures are on the disk already; only the summary is lost
                self._file.close()
            self._file = None
