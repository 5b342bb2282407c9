"""Choose channels, and fit the codes that let a linear detector respond to them non-linearly."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from edge.events.channels import channel_names, is_boxed
from edge.events.model import CODES, Channel, Encoder
from edge_tools.training.streams import Doubles

BUMPS = 24  # Gaussians fitted to the ticks of events; the other codes are k-means cells of events and quiet alike
SAMPLES = 1500  # ticks of each kind that the codes are fitted to
VARIANCE_FLOOR = 0.1  # widens each bump, so that it also covers events that were not seen
SOFTNESS = 2.0  # of the cells' edges, in mean squared distances to the nearest centre
CLIP = 5.0  # as in the kernel
PLACE = ("box:x:level", "box:y:level", "box:size:level")


def channel_sets(inputs: Sequence[str], zoned: bool) -> dict[str, list[str]]:
    """The choices that cross-validation has, simplest first."""
    names = channel_names(inputs)
    box, zone, others = ([name for name in names if name.startswith(family)] for family in ("box:", "zone:", "input:"))
    if not is_boxed(inputs):
        return {"all channels": others}
    motion = [name for name in box if name not in PLACE] + (zone if zoned else [])
    sets = {"motion": motion, "motion and place": [*motion, *PLACE]}
    changes = [name for name in others if not (name.startswith("input:look") and name.endswith(":level"))]
    if changes != others:  # how a thing looks belongs to one scene, while how its look changes may carry over
        sets["motion and changes of look"] = motion + changes
    return sets | ({"all channels": [*motion, *PLACE, *others]} if others else {})


def fit_encoder(names: Sequence[str], ticks: Doubles, in_event: NDArray[np.bool_], seed: int = 0) -> Encoder:
    """`ticks` has a column for each of `names`, and `in_event` says which of its rows are in events."""
    random = np.random.default_rng(seed)
    mean, spread = ticks.mean(axis=0), ticks.std(axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-9 * np.abs(mean) + 1e-12)
    count = max(CODES, min(SAMPLES, int(in_event.sum())))
    events, quiet = (
        ((ticks[np.resize(random.permutation(np.flatnonzero(rows)), count)] - mean) * scale).clip(-CLIP, CLIP)
        for rows in (in_event, ~in_event)
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # rough codes do as well as exact ones
        bumps = GaussianMixture(
            BUMPS,
            covariance_type="diag",
            reg_covar=VARIANCE_FLOOR,
            max_iter=5,
            init_params="k-means++",
            random_state=seed,
        ).fit(events)
        cells = KMeans(CODES - BUMPS, n_init=1, max_iter=10, random_state=seed).fit(np.vstack([events, quiet]))
    edge = 1 / (SOFTNESS * max(cells.inertia_ / (2 * count), VARIANCE_FLOOR))
    centres = np.vstack([bumps.means_, cells.cluster_centers_])
    sharpness = np.vstack([1 / (2 * len(names) * bumps.covariances_), np.full_like(cells.cluster_centers_, edge)])
    columns = zip(names, mean.tolist(), scale.tolist(), short(centres.T), short(sharpness.T), strict=True)
    return Encoder(tuple(Channel(*column) for column in columns), BUMPS)


def short(rows: Doubles) -> tuple[tuple[float, ...], ...]:
    """To six digits, which is all that the kernel keeps and makes the file a third of the size."""
    return tuple(tuple(float(f"{number:.6g}") for number in row) for row in rows.tolist())
