"""Labels that nobody types: the seconds before each entry into a zone."""

from collections.abc import Iterator

import numpy as np

from edge.events.approach import PATH_S, SETTLE_S, Closing
from edge.events.compiled import crossings, distances
from edge.settings.zones import Zone
from edge_tools.training.measures import Scored
from edge_tools.training.streams import Recordings, Span, Stream, within

MIN_LEAD = 0.5  # an entry is an example only if at least this share of its lead was seen, outside the zone


def event_name(zone: Zone) -> str:
    return f"entering-{zone.name}"[:100]


def label_entries(recordings: Recordings, zone: Zone, lead_s: float) -> None:
    """Time in the zone is neither event nor quiet."""
    for stream in recordings.streams:
        times, left_at = stream.times, -np.inf
        for first, last in _stays(stream, zone):
            lead_first, _ = within(times, max(times[first] - lead_s, left_at + SETTLE_S), np.inf)
            if lead_first < first:
                start, end = float(times[lead_first]), float(times[first - 1])
                seen = times[first] - start >= MIN_LEAD * lead_s and times[first] - end <= PATH_S and start < end
                stream.spans.append(Span(event_name(zone) if seen else None, start, end))
            left_at = times[last]
            stream.spans.append(Span(None, float(times[first]), float(left_at)))


def _stays(stream: Stream, zone: Zone) -> Iterator[tuple[int, int]]:
    """The first and last frame of each stay in the zone."""
    boxes = stream.values[:, :4]
    touching = distances(zone, boxes) == 0
    touching[1:] |= crossings(zone, boxes) & (np.diff(stream.times) <= PATH_S) & ~touching[:-1]
    frames = np.flatnonzero(touching)
    if len(frames):
        breaks = np.flatnonzero((np.diff(stream.times[frames]) > SETTLE_S) & (np.diff(frames) > 1))
        yield from zip(frames[np.append(0, breaks + 1)], frames[np.append(breaks, -1)], strict=True)


def plain_approach(stream: Stream, zone: Zone) -> Scored:
    """What `approach` goes by, as a score: minus the seconds to arrival at the present closing speed."""
    approach = Closing()
    gaps = distances(zone, stream.values[:, :4]).tolist()
    eta_s = [approach.eta_s(time, gap) for time, gap in zip(stream.times.tolist(), gaps, strict=True)]
    return Scored(stream, -np.array(eta_s), stream.times)
