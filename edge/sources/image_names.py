"""What the names of a folder's images say of their order and their times."""

import re
from decimal import Decimal
from itertools import pairwise
from pathlib import Path

_YEAR_LAST = re.compile(r"(?<![\d.])(\d\d?)([-._])(\d\d?)\2(20\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(?<!\d)(20\d\d)\.(\d\d?)\.(\d\d?)(?!\d)")
_NUMBER = re.compile(r"(\d+(?:[.,]\d+(?![.,]?\d))?)")  # of several that dots join, the last two may be a fraction
_UNIX_TIME = re.compile(r"(?<![\d.])(1[3-9]\d{8})(?:[.,](\d+)|(\d{3}|\d{6}|\d{9}))?(?!\d)")
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm")
USUAL_GAPS_S = 0.002, 3600  # between pictures; otherwise the numbers are no times


def images_in(folder: Path) -> list[Path]:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return in_natural_order([file for file in visible if file.suffix.lower() in SUFFIXES and file.is_file()])


def in_natural_order(paths: list[Path]) -> list[Path]:
    """As a person expects, whatever the case: 2 before 10, 0.04 before 0.2, and December before January."""
    month_first = any(int(date[3]) > 12 for path in paths for date in _YEAR_LAST.finditer(path.stem))
    order = r"\4-\1-\3" if month_first else r"\4-\3-\1"
    stems = (_YEAR_FIRST.sub(r"\1-\2-\3", _YEAR_LAST.sub(order, path.stem.casefold())) for path in paths)
    parts = {path: _NUMBER.split(stem.replace(",", ".")) for path, stem in zip(paths, stems, strict=True)}
    fractions: dict[int, set[str]] = {}
    for at, part in (each for own in parts.values() for each in enumerate(own)):
        fractions.setdefault(at, set()).add(part.partition(".")[2])
    counters = {at for at, seen in fractions.items() if _count_up(seen)}

    def value(at: int, part: str) -> object:
        return part if at % 2 == 0 else tuple(map(int, part.split("."))) if at in counters else Decimal(part)

    return sorted(paths, key=lambda path: ([value(*each) for each in enumerate(parts[path])], path.name))


def unix_times(paths: list[Path]) -> list[float] | None:
    """Seconds from the first, if each is named by `time.time()` or its like in another unit."""
    found = [_UNIX_TIME.search(path.stem) for path in paths]
    times = [Decimal(f"{each[1]}.{each[2] or each[3] or 0}") for each in found if each]
    gaps = sorted(later - earlier for earlier, later in pairwise(times))
    if len(times) < len(paths) or not (
        gaps and gaps[0] > 0 and USUAL_GAPS_S[0] < gaps[len(gaps) // 2] < USUAL_GAPS_S[1]
    ):
        return None
    return [float(time - times[0]) for time in times]


def _count_up(fractions: set[str]) -> bool:
    """As in 1.9 and 1.10. No fraction is written so beside the others, and no counter begins with 0."""
    return any(re.fullmatch(r"[1-9]\d*0", each) for each in fractions) and not any(
        re.match(r"0\d", each) for each in fractions
    )
