"""A run's summary in words."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from typing import Any

from edge.history.wall import WallClock
from edge_tools.replay.period import local
from edge_tools.replay.selection import ALWAYS, Run
from edge_tools.replay.summary import Episode, Summary, Track
from edge_tools.replay.wording import clock, counted

LISTED = 10  # of each kind, unless a part of the run was chosen
DATED_AFTER_S = 600  # this far into a run, its own clock no longer tells a person when something happened


def title(run: Run, summary: Summary) -> str:
    size = "x".join(map(str, summary.hello.get("size") or ()))
    about = ", ".join(filter(None, [summary.hello.get("source"), size])) or "source unknown"
    return f"Run {run.number} of board {run.whose}: {about}"


def report(run: Run, summary: Summary) -> Iterator[str]:
    listed = LISTED if run.spans == (ALWAYS,) else None

    def section(name: str, text: str, items: Collection[Any] = (), word: Callable[[Any], str] = str) -> Iterator[str]:
        yield f"  {name:12}{text or 'none'}"
        yield from (f"{'':16}{word(item)}" for item in islice(items, listed))
        if listed and len(items) > listed:
            yield f"{'':16}and {len(items) - listed:,} more; --from or --event lists all"

    yield title(run, summary)
    if run.key != run.short_key:
        yield from section("name", f"{run.key}, in labels and for --run")
    yield from section("date", _date(run.wall, summary.start))
    span = f", from {clock(summary.start)} to {clock(summary.end)}" if summary.frames else ""
    yield from section("frames", f"{summary.frames:,}{span}")
    if summary.frame_ms is not None:
        yield from section("frame time", f"{summary.frame_ms:.2f} ms, at worst {summary.worst_ms:.1f} ms")
    yield from section("drops", counted(summary.dropped, "frame") if summary.dropped else "")
    gaps = [counted(len(summary.pauses), "pause") + " in the frames"] if summary.pauses else []
    gaps += [counted(summary.missing, "message") + " missing from the log"] if summary.missing else []
    yield from section("gaps", ", ".join(gaps), summary.pauses, lambda gap: f"{clock(gap[0])} to {clock(gap[1])}")
    tracks = f"{len(summary.tracks):,}{_lost(sum(len(track.losses) for track in summary.tracks.values()))}"
    yield from section("tracks", tracks, summary.tracks.items(), _track)
    events = [episode for episode in summary.episodes if episode.fired is not None]
    yield from section("events", _tally(events), events, lambda event: _episode(event, run.wall))
    if marks := [episode for episode in summary.episodes if episode.fired is None]:
        yield from section("marks", _tally(marks), marks, lambda mark: _episode(mark, run.wall))
    if run.clips:
        yield from section(
            "clips", f"{counted(len(run.clips), 'file')}, {sum(clip.size for clip in run.clips) / 1e6:.1f} MB"
        )
    if problems := [f"{summary.problems[kind]} (about {n:,} s)" for kind, n in summary.problem_seconds.most_common()]:
        yield from section("problems", str(len(problems)), problems)
    yield from section("damage", counted(len(summary.damage), "place") if summary.damage else "", summary.damage)


def _date(wall: WallClock, time: float) -> str:
    if wall.unknown:
        return f"unknown, since {wall.unknown}"
    return f"{local(wall.at(time))}, by the board's clock" + (" as it was later set" if wall.corrected_s else "")


def _lost(count: int) -> str:
    return f", lost {counted(count, 'time')}" if count else ""


def _tally(episodes: list[Episode]) -> str:
    return ", ".join(f"{name} ×{count:,}" for name, count in Counter(one.name for one in episodes).most_common())


def _track(item: tuple[int, Track]) -> str:
    number, track = item
    return f"{clock(track.start)} to {clock(track.end)}  {track.label or 'target'} {number}{_lost(len(track.losses))}"


def _episode(episode: Episode, wall: WallClock) -> str:
    start = episode.began if episode.fired is None else episode.fired
    end = "the end" if episode.ended is None else clock(episode.ended)
    target = "" if episode.target is None else f", target {episode.target}"
    began = f", began at {clock(episode.began)}" if episode.began < start - 0.01 else ""
    date = f" ({local(wall.at(start))})" if not wall.unknown and start > DATED_AFTER_S else ""
    when = clock(start) if episode.ended == start else f"{clock(start)} to {end}"
    return f"{when}  {episode.name}{target}{began}{date}"
