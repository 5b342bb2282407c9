"""When and where a detector looks. It has a budget of pixels, and spends it on what is new, moving or small."""

import math
from collections.abc import Callable, Sequence

from edge.detections import Focus, Window
from edge.geometry import Box, Size, area, centre, clipped, grown, share_in, shared_area, size_of, union

THING_PX = 56  # the size at which a detector should see a thing; larger costs more and finds no more
MIN_ZOOM, MAX_ZOOM = 0.6, 2.0  # against the scale at which the whole picture fits the model
MARGIN = 0.3  # sizes around a thing
CALL_PX = 9000  # what a run of the model costs beside its pixels
GAP_S = 0.09  # between looks, however cheap they are
LONGEST_GAP_S, SMALLEST_SHARE = 0.4, 0.35  # a look shrinks, down to this share of a whole one, to come this often
SAVINGS = 0.3  # of a whole look, that a quiet spell saves up
NEW_SWEEP = 8  # periods between looks at the whole picture, while the windows find nothing in what moves
SWEEP_S, STILL_SWEEP_S = 4.0, 10.0  # between looks at the whole picture, for what has come without moving


class Attention:
    def __init__(self, every_s: float, model_size: Size, input_size: Callable[[float, float], Size]) -> None:
        """The budget is the cost of one look at the whole picture each `every_s`."""
        self._every_s, self._model_size, self._input_size = max(every_s, 1e-6), model_size, input_size
        self._paid_at = self._looked_at = self._swept_at = -math.inf  # the first is when the last look is paid for
        self._size, self._native = (0, 0), 1.0
        self._hints: list[Box] = []

    def due(self, time: float) -> bool:
        return time >= self._paid_at and time - self._looked_at >= min(GAP_S, self._every_s / 2)

    def plan(self, size: Size, time: float, focus: Focus) -> list[Window]:
        """Where to look now, if anywhere."""
        self._size, self._native = size, min(self._model_size[0] / size[0], self._model_size[1] / size[1])
        whole = Window((0, 0, *size), self._native)
        moving = [patch.box for patch in focus.patches or () if patch.moving and patch.sizeable]
        subjects, new = self._subjects(focus, moving), self._new(focus, moving)
        subjects += new
        share = min(max(LONGEST_GAP_S / self._every_s, SMALLEST_SHARE), 1.0)
        if time - self._swept_at > (
            min(NEW_SWEEP * max(self._every_s, 0.1), SWEEP_S) if new else SWEEP_S if subjects else STILL_SWEEP_S
        ):
            windows, self._swept_at = [whole], time
        elif focus.patches is None and (self._swept_at < self._looked_at or not subjects):
            windows, self._swept_at = self._within([whole], share * self._cost(whole)), time
        else:
            windows = self._within(self._merged([self._around(box) for box in subjects]), share * self._cost(whole))
        self._looked_at = time
        self.spend(sum(map(self._cost, windows)), time)
        return windows

    def spend(self, pixels: float, time: float) -> None:
        whole = self._cost(Window((0, 0, *self._size), self._native))
        self._paid_at = max(self._paid_at, time - SAVINGS * self._every_s) + pixels / whole * self._every_s

    def note(self, hints: Sequence[Box]) -> None:
        """What the detector was unsure of, or saw only a part of, deserves a better look."""
        self._hints = [box for hint in hints if area(box := clipped(hint, self._size)) > 4]

    def _subjects(self, focus: Focus, moving: list[Box]) -> list[Box]:
        expected = [(box, each.settled) for each in focus.expected if area(box := clipped(each.box, self._size)) > 4]
        if focus.patches is None:  # every other look is at the whole picture, so these are for what is small
            boxes = [*(box for box, _ in expected), *self._hints]
            return [box for box in boxes if size_of(box) * self._native < 0.8 * THING_PX]
        return [box for box, settled in expected if not settled or any(shared_area(box, it) for it in moving)]

    def _new(self, focus: Focus, moving: list[Box]) -> list[Box]:
        new = [box for box in moving if sum(share_in(box, each.box) for each in focus.expected) < 0.7]
        return new + [box for box in self._hints if any(shared_area(box, other) for other in new)]

    def _around(self, box: Box) -> Window:
        size = min(size_of(box), 0.65 * box[3])  # a wide patch may be a row of things
        scale = min(max(THING_PX / size, MIN_ZOOM * self._native), MAX_ZOOM * self._native, MAX_ZOOM)
        return Window(clipped(grown(box, MARGIN * size + 6 / scale), self._size), scale)

    def _cost(self, window: Window) -> int:
        width, height = self._input_size(window.box[2] * window.scale, window.box[3] * window.scale)
        return width * height + CALL_PX

    def _merged(self, windows: list[Window]) -> list[Window]:
        """Join windows for as long as that is cheaper."""
        done: dict[Window, int] = {}
        for window in sorted(windows, key=lambda window: -area(window.box)):
            cost = self._cost(window)
            while done:
                joined = {other: Window(union(window.box, other.box), max(window.scale, other.scale)) for other in done}
                extra, other = min((self._cost(both) - done[other], other) for other, both in joined.items())
                if extra > cost:
                    break
                window, cost = joined[other], extra + done.pop(other)
            done[window] = cost
        return list(done)

    def _within(self, windows: list[Window], pixels: float) -> list[Window]:
        """Less closely if they would cost more than this, and each as wide as the model's input is anyway."""
        factor = min(math.sqrt(pixels / max(sum(map(self._cost, windows)), 1)), 1.0)
        filled = []
        for box, scale in windows:
            room = self._input_size(box[2] * scale * factor, box[3] * scale * factor)
            scale = min(scale, room[0] / box[2], room[1] / box[3])
            w, h = (min(math.ceil(side / scale - 0.01), most) for side, most in zip(room, self._size, strict=True))
            x, y = centre(box)
            left, top = min(max(x - w / 2, 0), self._size[0] - w), min(max(y - h / 2, 0), self._size[1] - h)
            filled.append(Window((int(left), int(top), w, h), min(scale, room[0] / w, room[1] / h)))
        return filled
