"""What lies behind the targets, for a person who wants to know why something is followed or was missed."""

from collections.abc import Sequence
from typing import NamedTuple

from edge.detections import Patch
from edge.geometry import Box
from edge.tracks.stage import Stage
from edge.tracks.track import State, Track


class Insight(NamedTuple):
    origins: dict[int, str]  # of each target: "chosen", "detector" or "motion"
    passed_over: list[tuple[Box, str]]  # what is seen and is no target: "dropped", "off", "ignored" or "unsure"
    patches: Sequence[Patch] | None  # None while the view moves, or if nothing looks for motion

    @classmethod
    def of(cls, stage: Stage) -> "Insight":
        shown = stage.roster.shown()
        seen = (track for track in stage.roster.tracks if track.state in (State.TENTATIVE, State.TRACKING))
        passed_over = [(track.box, _why_passed_over(track, stage)) for track in seen if track not in shown]
        return cls({track.id: track.origin.name.lower() for track in shown}, passed_over, stage.patches)


def _why_passed_over(track: Track, stage: Stage) -> str:
    if track.id:
        return "dropped"
    if not stage.is_acquiring:
        return "off"
    return "ignored" if stage.is_ignored(track.box) else "unsure"
