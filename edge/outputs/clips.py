"""Clips: pictures of the seconds around each event, loss and mark, kept beside the log's segments."""

import math
import queue
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from edge.geometry import Image
from edge.messages import Message
from edge.outputs import Output
from edge.outputs.clip_file import ClipFile
from edge.outputs.log import RunName
from edge.outputs.log.names import CLIP
from edge.outputs.pictures import Picture, Recent, encode, shrunk
from edge.settings.outputs import ClipsConfig

LONGEST_SIDE_PX = 640
PICTURE_GAP_S = 0.09  # every third frame at 30 fps, and every frame at 10
MAX_WAITING = 10  # frames not yet encoded: a second's worth, and at most 16 MB
WRITE_GAP_S = 1.0  # a power cut loses about this much of a clip
MAX_BATCHES = 10  # encoded and not yet written: a card may stall for this many seconds and lose nothing
LONGEST_FILE_S = 20.0  # the quota deletes whole files, and replay loads them whole


class Clips(Output):
    """`make_room(bytes)` is the quota's. With `lossless`, as on a file, a frame waits for the encoder."""

    def __init__(
        self,
        config: ClipsConfig,
        folder: Path,
        run: RunName,
        make_room: Callable[[int], bool],
        lossless: bool = False,
    ) -> None:
        self._config, self._lossless, self._make_room = config, lossless, make_room
        self._paths = (folder / run.file_name(number, CLIP) for number in count())
        self._hello: Message = {}
        self._tracking: set[int] = set()
        self._due = self._keep_until = -math.inf
        self._owed = False  # something happened, and the encoder has not heard of it yet
        self._behind = False
        self._disk_problem: str | None = None
        self._loss: str | None = None
        self._waiting: queue.Queue[tuple[Message, Image, bool] | None] = queue.Queue(MAX_WAITING)
        self._batches: queue.Queue[tuple[list[Picture], bool] | None] = queue.Queue(MAX_BATCHES)
        threading.Thread(target=self._encode, name="clip pictures", daemon=True).start()
        self._writer = threading.Thread(target=self._write, name="clip files", daemon=True)
        self._writer.start()

    @property
    def problems(self) -> Sequence[str]:
        if self._disk_problem:
            return [f"clips are not being saved: {self._disk_problem}"]
        return ["clips are missing pictures: the disk or the encoder is behind"] if self._behind else []

    @property
    def loss(self) -> str | None:
        return self._loss

    def publish(self, messages: list[Message], image: Image | None) -> None:
        for message in messages:
            kind = message["type"]
            if kind == "hello":
                self._hello = message
            elif kind in ("event", "mark") or (kind == "frame" and self._shows_a_loss(message)):
                self._keep_until, self._owed = message["time"] + self._config.after_s, True
        if image is None:
            return
        time = messages[0]["time"]
        if time < self._due and not self._owed:  # the very frame of an alert is the one that people look for
            return
        self._due = time + PICTURE_GAP_S
        self._behind = self._waiting.full() and not self._lossless
        if not self._behind:
            self._waiting.put((messages[0], shrunk(image, LONGEST_SIDE_PX), self._owed or time <= self._keep_until))
            self._owed = False

    def close(self) -> None:
        self._waiting.put(None)
        self._writer.join()

    def _shows_a_loss(self, frame: Message) -> bool:
        before, self._tracking = self._tracking, {target["id"] for target in frame["targets"] if target["box"]}
        return before != self._tracking and any(not t["box"] and t["id"] in before for t in frame["targets"])

    def _encode(self) -> None:
        before, unwritten = Recent(self._config.before_s + PICTURE_GAP_S), list[Picture]()
        keeping = False
        while True:
            try:
                item = self._waiting.get(timeout=WRITE_GAP_S if unwritten else None)
            except queue.Empty:  # the camera is down, and its last pictures are those that people will ask for
                self._batches.put((unwritten, False))
                unwritten = []
                continue
            if not item:
                break
            kept_last, (frame, image, keeping) = keeping, item
            before.add(Picture(frame, encode(image)))
            if keeping:
                unwritten += before.take()
            ended = kept_last and not keeping
            if ended or (keeping and frame["time"] - unwritten[0].frame["time"] >= WRITE_GAP_S):
                self._batches.put((unwritten, ended))
                unwritten = []
        self._batches.put((unwritten + (before.take() if self._owed else []), True))
        self._batches.put(None)

    def _write(self) -> None:
        """After any failure, the next pictures start a new file."""
        file = None
        while batch := self._batches.get():
            pictures, last = [(frame["time"], jpeg) for frame, jpeg in batch[0]], batch[1]
            try:
                if pictures:
                    if not self._make_room(sum(len(jpeg) for _, jpeg in pictures) * 9 // 8):  # as packed base64
                        raise OSError(0, "there is no room in the log's quota or on its disk")
                    file = file or ClipFile(next(self._paths), self._hello, pictures[0][0])
                    file.write(pictures)
                    self._disk_problem = None
                    last = last or pictures[-1][0] - file.start_s >= LONGEST_FILE_S
            except OSError as error:
                self._disk_problem, self._loss, last = error.strerror, f"clips were not saved: {error.strerror}", True
            if last and file:
                with suppress(OSError):  # the pictures are on the disk already; only the summary is lost
                    file.close()
                file = None
