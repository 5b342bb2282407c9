"""What the header of a ground-truth file says of its columns."""

import math
import re
from typing import NamedTuple

from edge.errors import InputError

_SPELLINGS = {
    "frame": "frame frameid frameno framenumber framenum frameidx frameindex nr no n index idx image imageid filename",
    "id": "id track trackid objectid target targetid",
    "time": "time timestamp t",
    "angle": "angle theta rotation",
    "x": "x x0 left bbleft x1 xmin minx xtl xleft topleftx tlx",
    "y": "y y0 top bbtop y1 ymin miny ytl ytop toplefty tly",
    "w": "w width bbwidth",
    "h": "h height bbheight",
    "cx": "cx xc centerx centrex xcenter xcentre midx xmid",
    "cy": "cy yc centery centrey ycenter ycentre midy ymid",
    "right": "x2 xmax maxx right xbr xright brx",
    "bottom": "y2 ymax maxy bottom ybr ybottom bry",
    "present": "visible isvisible visibility present exist exists valid inview",
    "absent": "absent absence lost outside outofview",
    "counts": "conf confidence consider",
}
_MEANINGS = {name: meaning for meaning, names in _SPELLINGS.items() for name in names.split()}
_SIDES = ("x", "cx", "right", "w"), ("y", "cy", "bottom", "h")
_PLAIN = re.compile(r"^(?:bbox|box|gt)|(?:px|pixels)$")
_WORDS = {"": math.nan, "n/a": math.nan, "na": math.nan, "true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}


class Columns(NamedTuple):
    places: dict[str, int]  # by meaning
    width: int
    separator: str | None

    @classmethod
    def named_in(cls, line: str, width: int) -> "Columns | None":
        """None for a title, or for the header of polygons. An unknown header over `width` values is refused."""
        separator = next((mark for mark in "\t;|," if line.count(mark) >= 3), None)
        cells = [cell.strip(' "') for cell in line.lstrip("# ").split(separator)]
        names = [_PLAIN.sub("", re.sub(r"[\W_]", "", cell.lower())) for cell in cells]
        if {"x0", "x1"} <= set(names):
            names = [{"x1": "x2", "y1": "y2"}.get(name, name) for name in names]
        places = {_MEANINGS[name]: at for at, name in reversed(list(enumerate(names))) if name in _MEANINGS}
        if "frame" in names:
            places["frame"] = names.index("frame")
        if "x4" in names and len(names) == 8:
            return None
        if all(len(places.keys() & side) >= 2 for side in _SIDES) and "x4" not in names:
            return cls(places, len(names), separator)
        is_header = (
            len(names) == width >= 4 and all(" " not in cell for cell in cells) and (separator or line.islower())
        )
        if is_header or len(places.keys() & {*_SIDES[0], *_SIDES[1]}) >= 2:
            known = "x, y, w, h; cx, cy, w, h; or x1, y1, x2, y2"
            raise InputError(f"the columns {', '.join(cells)[:200]} are not known; name them {known}")
        return None

    def values(self, line: str, *meanings: str) -> dict[str, float]:
        """Those of them that the file has; NaN for an empty cell."""
        line = _with_plain_numbers(line)
        cells = [cell.strip(' "') for cell in line.split(self.separator)] if self.separator else []
        cells = cells if len(cells) > 1 else cells_of(line)
        if any(cells[self.width :]) or (1 < len(cells) < self.width and any(cells[1:])):
            raise InputError(f"{len(cells)} values under {self.width} columns; write nan where the target is absent")
        cells += [""] * self.width
        found = {meaning: cells[self.places[meaning]].lower() for meaning in meanings if meaning in self.places}
        return {
            key: _WORDS[cell] if cell in _WORDS else number_of(cell.replace(",", ".")) for key, cell in found.items()
        }

    def whole_number(self, line: str, meaning: str) -> int:
        line = re.sub(r"(?i)[^,;\t| ]*?(\d+)\.(?:jpe?g|png|bmp|tiff?)\b", r"\1", line)  # an image's name
        if not ((value := self.values(line, meaning)[meaning]) >= 0 and value.is_integer()):
            raise InputError(f"the {meaning} must be a whole number, and not {value:g}")
        return int(value)

    def box(self, line: str) -> list[float]:
        """As x, y, w, h; NaN if the row says that there is none."""
        given = self.values(line, *_SIDES[0], *_SIDES[1], "present", "absent", "angle")
        if abs(given.get("angle", 0)) > 0 and "cx" in given:
            raise InputError("the box is turned by an angle; give its four corners, or the upright box around it")
        if given.get("present") == 0 or given.get("absent", 0) > 0:
            return [math.nan] * 4
        (x, w), (y, h) = (_span(*(given.get(meaning) for meaning in side)) for side in _SIDES)
        return [x, y, w, h]


def _span(start: float | None, middle: float | None, end: float | None, length: float | None) -> tuple[float, float]:
    """The start and the length, from any two."""
    marks = [(at, share) for at, share in ((start, 0.0), (middle, 0.5), (end, 1.0)) if at is not None]
    (first, share), (last, last_share) = marks[0], marks[-1]
    length = (last - first) / (last_share - share) if length is None else length
    return first - share * length, length


def cells_of(line: str) -> list[str]:
    """A comma separates, unless it is in quotes or semicolons or tabs already make a whole row: then it is decimal."""
    line = _with_plain_numbers(line)
    if len(re.findall(r"[^;\t]+", line)) >= 4:
        line = re.sub(r"(?<=\d),(?=\d)", ".", line)
    return re.findall(r'[^,;|"\s]+', line)


def _with_plain_numbers(line: str) -> str:
    """Without typographic minus signs, or decimal commas in quotes."""
    return re.sub(r'"(-?\d+),(\d+)"', r"\1.\2", line.replace("−", "-"))


def number_of(cell: str) -> float:
    try:
        if not abs(value := float(cell)) > 1e6:
            return value
    except ValueError:
        pass
    raise InputError(f"{cell[:30]!r} is not a number up to a million")
