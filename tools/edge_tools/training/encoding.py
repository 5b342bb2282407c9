"""Choose channels, and fit the codes that let a linear detector respond to them non-linearly."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from edge.events.channels import VIEWS, channel_names, is_boxed
from edge.events.model import CODES, Channel, Encoder
from edge_tools.training.streams import Doubles

BUMPS = 20  # a Gaussian for each stage of an event; the other codes are k-means cells of events and quiet alike
SAMPLES = 1500  # ticks of each kind that the cells are fitted to
SHARPNESS = 2.0  # a typical tick of a stage gives its bump about exp(-this)
VARIANCE_FLOOR = 0.1  # widens each bump, so that it also covers events that were not seen
SOFTNESS = 2.0  # of the cells' edges, in mean squared distances to the nearest centre
CLIP = 5.0  # as in the kernel
SPREAD_FLOOR = 0.01  # where the unit is known: a channel that hardly varies must not have its rounding magnified
UNITLESS = ("box:", "input:look", "input:confidence:", "input:seen:")
PLACE = ("box:x:level", "box:y:level", "box:size:level", *(f"box:offside:{view}" for view in VIEWS))


def channel_sets(inputs: Sequence[str], zoned: bool) -> dict[str, list[str]]:
    """The choices that cross-validation has, simplest first."""
    names = channel_names(inputs)
    box, zone, others = ([name for name in names if name.startswith(family)] for family in ("box:", "zone:", "input:"))
    if not is_boxed(inputs):
        return {"all channels": others}
    seen = [name for name in others if name.startswith("input:seen:")]  # a box jumps when its target is found again
    others = [name for name in others if name not in seen]
    motion = [name for name in box if name not in PLACE] + seen + (zone if zoned else [])
    sets = {"motion": motion, "motion and place": [*motion, *PLACE]}
    changes = [name for name in others if not (name.startswith("input:look") and name.endswith(":level"))]
    if changes != others:  # how a thing looks belongs to one scene, while how its look changes may carry over
        sets["motion and changes of look"] = motion + changes
    return sets | ({"all channels": [*motion, *PLACE, *others]} if others else {})


def fit_encoder(names: Sequence[str], ticks: Doubles, phases: Doubles) -> Encoder:
    """`ticks` has a column for each of `names`. `phases` says how far through its event each is, or NaN if quiet."""
    mean, spread = ticks.mean(axis=0), ticks.std(axis=0)
    spread = np.maximum(spread, [SPREAD_FLOOR * name.startswith(UNITLESS) for name in names])
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9 * np.abs(mean) + 1e-12)

    def standard(rows: NDArray[np.intp]) -> Doubles:
        return np.asarray(((ticks[rows] - mean) * scale).clip(-CLIP, CLIP))

    events, quiet = np.flatnonzero(~np.isnan(phases)), np.flatnonzero(np.isnan(phases))
    in_order = np.repeat(events[np.argsort(phases[events], kind="stable")], -(-BUMPS // len(events)))
    stages = [standard(rows) for rows in np.array_split(in_order, BUMPS)]
    bumps = np.array([np.median(stage, axis=0) for stage in stages])
    bump_sharpness = SHARPNESS / len(names) / (np.array([stage.var(axis=0) for stage in stages]) + VARIANCE_FLOOR)

    random, count = np.random.default_rng(0), max(CODES, min(SAMPLES, len(events)))
    sample = standard(np.concatenate([np.resize(random.permutation(rows), count) for rows in (events, quiet)]))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # there may be few distinct ticks
        cells = KMeans(CODES - BUMPS, n_init=1, max_iter=10, random_state=0).fit(sample)
    edge = 1 / (SOFTNESS * max(cells.inertia_ / len(sample), VARIANCE_FLOOR))

    centres = np.vstack([bumps, cells.cluster_centers_])
    sharpness = np.vstack([bump_sharpness, np.full_like(cells.cluster_centers_, edge)])
    columns = zip(names, mean.tolist(), scale.tolist(), short(centres.T), short(sharpness.T), strict=True)
    return Encoder(tuple(Channel(*column) for column in columns), BUMPS)


def short(rows: Doubles) -> tuple[tuple[float, ...], ...]:
    """To six digits, which is all that the kernel keeps and makes the file a third of the size."""
    return tuple(tuple(float(f"{number:.6g}") for number in row) for row in rows.tolist())
