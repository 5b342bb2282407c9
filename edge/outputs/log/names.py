"""A segment's name says whose it is, where it comes in order, and how much it is worth keeping."""

import re
from pathlib import Path
from typing import NamedTuple

PLAIN, EVENTS, CLIP = "", "-events", "-clip"
UNMARKS = "-unmarks"  # as EVENTS, and it takes a mark back; so a reader of marks need search no other segment for that
_NAME = re.compile(
    rf"([0-9a-f]{{8}})-(\d{{6,}})(?:-([0-9a-f]{{12}}))?-(\d{{6,}})({EVENTS}|{UNMARKS}|{CLIP}|)([ ._(-].*)?\.mcap",
    re.IGNORECASE,
)


class RunName(NamedTuple):
    board: str
    number: int  # counted in one log folder
    id: str = ""  # random, so that no other run has it; a log of format 1 has none

    @property
    def short_key(self) -> str:
        return f"{self.board}-{self.number}"

    @property
    def full_key(self) -> str:
        return f"{self.short_key}{self.id and f'-{self.id}'}"

    def file_name(self, number: int, kind: str = PLAIN) -> str:
        return f"{self.board}-{self.number:06d}{self.id and f'-{self.id}'}-{number:06d}{kind}.mcap"


class Segment(NamedTuple):
    run: RunName
    number: int
    kind: str
    path: Path

    @property
    def is_as_written(self) -> bool:
        """Its name has nothing added, such as a file manager's " (2)"."""
        return self.path.name == self.run.file_name(self.number, self.kind)

    @property
    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except FileNotFoundError:
            return 0


def parse(path: Path) -> Segment | None:
    if not (match := _NAME.fullmatch(path.name)):
        return None
    board, run, run_id, number, kind, _ = (part.lower() for part in match.groups(""))
    return Segment(RunName(board, int(run), run_id), int(number), kind, path)
