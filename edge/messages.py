"""What edgetrack says. The socket, the log and replay all carry these, as plain dicts or one JSON object a line."""

import re
from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

PROTOCOL = 1
EVENT_TYPES = ("event", "muted")
NOTABLE_TYPES = frozenset((*EVENT_TYPES, "mark", "unmark"))  # few, and they matter most

Message = dict[str, Any]  # any of the shapes below, as it is read: readers ignore what they do not know
Steps = dict[int, bytes]  # each target's step features on one frame, as little-endian 16-bit integers


class Hello(TypedDict):
    """Sent on connecting and at the top of each log segment, and again whenever something in it changes."""

    type: Literal["hello"]
    protocol: int
    board: str
    run: int  # counted in its log folder
    run_id: NotRequired[str]  # no other run has it; there is none without a log
    camera: NotRequired[str]  # if it has a name
    source: str
    size: list[int] | None  # width and height; None until the first frame
    zones: list[dict[str, Any]]  # in pixels of `size`
    drawn: list[str]  # which of them were drawn on the page
    models: list[dict[str, Any]]  # each has a name and a threshold


Target = TypedDict(
    "Target",
    {
        "id": int,
        "state": Literal["tracking", "lost"],
        "box": list[float] | None,  # x, y, w, h in pixels from the top left; None when lost
        "confidence": float,
        "velocity": list[float],  # in pixels a second
        "class": NotRequired[str],
        "score": NotRequired[float],
        "angle": NotRequired[float],
        "last_box": NotRequired[list[float]],  # while lost
        "left": NotRequired[bool],  # it has gone: out of the picture, or from a place that is now empty
        "first_box": NotRequired[list[float]],  # on its first frame: where it was before it had an id
        "at_start": NotRequired[bool],  # on its first frame: it was there when the run began
    },
)


class UnderWay(TypedDict):
    name: str
    target: int | None  # None on a stream of numbers
    began: float
    zone: NotRequired[str]


class Score(TypedDict):
    name: str
    target: int
    score: float


class Findings(TypedDict):
    """What zones and event models add to a frame."""

    zones: dict[str, str]
    events: list[UnderWay]
    scores: NotRequired[list[Score]]


class Frame(Findings):
    type: Literal["frame"]
    seq: int
    frame: int  # counts the frames handled in this run, from 0
    time: float  # seconds on the source's clock; never decreases
    targets: list[Target]


_Classed = TypedDict("_Classed", {"class": NotRequired[str]})


class Event(UnderWay, _Classed):
    type: Literal["event", "muted"]  # the second for one that a zone's `cooldown_s` keeps from alerting
    seq: NotRequired[int]  # given when it is published, as is `wall`
    wall: NotRequired[float]  # seconds since 1970
    phase: Literal["start", "end"]
    time: float
    score: float
    box: NotRequired[list[float]]  # where its target is, or was last seen
    direction: NotRequired[str]  # of a `cross`
    at_start: NotRequired[bool]  # its target was already in the zone when the run began


class Status(TypedDict):
    """Sent once a second, with or without frames, and at the end of a run."""

    type: Literal["status"]
    seq: int
    time: float
    wall: float  # seconds since 1970; only a label, since a board has no clock battery
    taken: float  # when the frame of `time` was taken, on the system's monotonic clock
    slept: NotRequired[float]  # seconds that the machine has been suspended for, which that clock leaves out
    fps: float  # frames handled a second of real time, since the last status
    frame_ms: float  # mean time spent on one of them
    worst_ms: float
    dropped: int  # frames of a live source skipped in this run
    unlogged: int  # messages of this run that did not reach the disk
    problems: list[str]
    zones: dict[str, str]  # each one's state, which is `unknown` while no picture comes
    counts: dict[str, dict[str, int]]  # of each zone in this run: a line's directions, or `enter` and `present`


class Marked(TypedDict):
    """What a mark says. It has no id, and is known by this."""

    name: str
    target: int | None  # None when it was not said and there was not exactly one
    start: float
    end: float
    time: float  # when it was made


class Mark(Marked):
    """A person's label for a stretch of time."""

    type: Literal["mark"]
    seq: int


class Unmark(TypedDict):
    """Takes a mark back, or puts another in its place."""

    type: Literal["unmark"]
    seq: int
    time: float
    run: str  # the mark's, as BOARD-RUN-ID; it may be an earlier one
    mark: Marked
    instead: NotRequired[Marked]


class Reply(TypedDict):
    """The answer to a command. Only its sender gets it, so it has no `seq`."""

    type: Literal["reply"]
    ok: bool
    error: NotRequired[str]
    target: NotRequired[int]
    mark: NotRequired[Mark | None]
    unmarked: NotRequired[Marked]
    needs_restart: NotRequired[list[str]]


class LoggedCommand(TypedDict):
    """Only in the log."""

    type: Literal["command"]
    time: float
    command: dict[str, Any]
    reply: Reply


class SourceFile(TypedDict):
    """The video or folder of images that a run was made from."""

    path: str  # absolute
    fingerprint: str


class LoggedConfig(TypedDict):
    """Only in the log, after each `hello`: what was in force."""

    type: Literal["config"]
    format: int
    config: dict[str, Any]
    drawn: list[str]
    source_file: NotRequired[SourceFile]
    versions: dict[str, str]
    steps: dict[str, Any]  # the version and the channel names of the step features


class Idle(TypedDict):
    """Only in the log: a run of frames without targets, which differ only in their numbers and times."""

    first: Frame
    gaps_us: list[int]


Published = Frame | Event | Status | Mark | Unmark


def marked(mark: Mapping[str, Any]) -> Marked:
    return {key: mark[key] for key in Marked.__annotations__}  # type: ignore[return-value]


def kind_of(problem: str) -> str:
    """A problem whose only change is a count is the same problem."""
    return re.sub(r"\d+", "", problem)


def reply(error: object = None, **details: Any) -> Message:
    outcome = {"ok": True} if error is None else {"ok": False, "error": str(error)}
    return {"type": "reply", **outcome, **details}


class Newest:
    """The newest frame of a stream of messages, for as long as it can be called current."""

    STALE_AFTER = 3  # statuses with no frame between them, which come a second apart

    def __init__(self) -> None:
        self.frame: Message | None = None
        self._statuses = 0

    def note(self, message: Message) -> None:
        kind = message.get("type")
        if kind == "frame":
            self.frame, self._statuses = message, 0
        elif kind == "status":
            self._statuses += 1
            if self._statuses >= self.STALE_AFTER:
                self.frame = None
