"""Fit the weights of the default tracker's evidence again: `make fit-evidence DATA=...`. Copy them to `appearance.py`.

The tracker follows cuts of `tracking/otb` and `tracking/other`. Now and then it is also asked for its best box in the
true frame, and in one where other scenery covers the target: with its present model, with an old one as after a loss,
and with one that has just seen the cover, as when an occluder comes slowly. A logistic regression tells the target from
the rest. A second one does so on grey copies.
"""

import sys
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import edge
from edge.follow.appearance import IN_GREY, RECENT_RATE, USUAL_RATE, Appearance, Cues
from edge.follow.dlcs import EARLY_FRAMES
from edge.geometry import around, centre, iou
from edge_tools.tracking.datasets import find_sequences, open_footage

CUT_FRAMES, CUTS = 150, 4  # of each sequence, each played forwards, and backwards at twice the speed
OLD_FRAMES = 60
SWEPT = 8  # windows elsewhere, of which the most like the target is kept, as in a search for a lost one
HIT, MISS = 0.35, 0.1  # overlaps; a box between them is left out


def cuts_of(sequence, grey):
    frames = [image for image, _ in islice(filter(None, open_footage(sequence.footage)), CUTS * CUT_FRAMES)]
    frames = [cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)[:, :, None] for frame in frames] if grey else frames
    for start in range(0, len(frames), CUT_FRAMES):
        forwards = range(start, min(start + CUT_FRAMES, len(frames), len(sequence.truth)))
        for order in forwards, forwards[::-2]:
            if cut := [(frames[n], sequence.truth[n]) for n in order if np.isfinite(sequence.truth[n]).all()]:
                yield cut


def covered(frame, box, dice):
    x, y, w, h = box
    hole = np.s_[max(int(y - h / 6), 0) : int(y + h * 7 / 6), max(int(x - w / 6), 0) : int(x + w * 7 / 6)]
    shifts = (dice.uniform(0.25, 0.75, 2) * frame.shape[:2]).astype(int)
    painted = frame.copy()
    painted[hole] = np.roll(frame, shifts, (0, 1))[hole]
    return painted


def ask(dlcs, model, frame, place, truth):
    """A label and the cues of the best box, if that is plainly the target or plainly not."""
    dlcs.workspace.see(frame)
    evidence, x, y, _ = dlcs.propose_with(model, *place, 1.0, 0.0, False)
    overlap = 0 if truth is None else iou(around(x, y, *dlcs.sides_of(model)), truth)
    if np.isfinite(evidence) and not MISS < overlap < HIT:
        yield overlap >= HIT, *model.cues(dlcs.view, model.drop(dlcs.peak.score), dlcs.contrast)


def examples(cut, dice, slow_share):
    tracker = edge.Tracker()
    tracker.init(*cut[0])
    dlcs = tracker.hand_over().follower
    old, fooled = Appearance(dlcs.kernels), Appearance(dlcs.kernels)
    for n, (frame, truth) in enumerate(cut[1:]):
        if n % OLD_FRAMES == EARLY_FRAMES:
            old.copy(dlcs.model)
        if n % 3 == 2 and n > EARLY_FRAMES:
            painted, place = covered(frame, truth, dice), centre(truth)
            for model in dlcs.model, old:
                yield from ask(dlcs, model, frame, place, truth)
                yield from ask(dlcs, model, painted, place, None)
            if dice.random() < slow_share:
                fooled.copy(dlcs.model)
                dlcs.kernels.remember(fooled.looks, dlcs.view, USUAL_RATE, RECENT_RATE)
                yield from ask(dlcs, fooled, painted, place, None)
            places = dice.uniform(0, painted.shape[1::-1], (SWEPT, 2)).tolist()
            swept = [row for place in places for row in ask(dlcs, old, painted, place, None)]
            yield from sorted(swept, key=lambda row: np.dot(IN_GREY, row[1:]))[-1:]
        found, box = tracker.update(frame)
        if not found or iou(box, truth) < HIT:
            return


def fit(videos):
    """Each video counts the same, and so do the target and the rest."""
    rows, weights = np.vstack(videos), np.concatenate([np.full(len(rows), 1000 / len(rows)) for rows in videos])
    return LogisticRegression(C=100, class_weight="balanced", max_iter=1000, fit_intercept=False).fit(
        rows[:, 1:], rows[:, 0], weights
    )


def report(name, sequences, grey, slow_share, prior_odds, scale):
    """The odds are for the target, and evidence is `scale` times their logarithm."""
    dice = np.random.default_rng(0)
    videos = [[row for cut in cuts_of(it, grey) for row in examples(cut, dice, slow_share)] for it in sequences]
    videos = [np.array(rows) for rows in videos if rows]
    for half, fitted, checked in ("even", videos[::2], videos[1::2]), ("odd", videos[1::2], videos[::2]):
        model, rows = fit(fitted), np.vstack(checked)
        area = roc_auc_score(rows[:, 0], model.decision_function(rows[:, 1:]))
        print(f"From the {half} videos, {(scale * model.coef_[0]).round(2)}: ROC area {area:.3f} on the others")
    weights = fit(videos).coef_[0]
    weights[-1] += np.log(prior_odds)
    print(f"{name} = {Cues(*(scale * weights).round(2).tolist())}")


def main():
    sequences = [it for name in ("otb", "other") for it in find_sequences(Path(sys.argv[1], "tracking", name))]
    report("IN_COLOUR", sequences, grey=False, slow_share=1, prior_odds=2, scale=2)
    # Without colours only the recent look keeps a thing that bends, and many slow covers would take its weight away.
    report("IN_GREY", sequences, grey=True, slow_share=0.1, prior_odds=5, scale=1)


if __name__ == "__main__":
    main()
