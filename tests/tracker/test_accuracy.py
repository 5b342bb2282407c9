"""Accuracy on real footage must not fall. Each floor is under today's figure by about one failed sequence."""

import pytest

from edge_tools.tracking.datasets import find_sequences
from edge_tools.tracking.scores import average, evaluate


@pytest.mark.parametrize(
    ("folder", "method", "floor"),
    [
        ("otb", "dlcs", 0.63),
        ("other", "dlcs", 0.56),
        ("absent", "dlcs", 0.55),
        ("otb", "dlcs-paper", 0.55),
        ("otb", "scale-dlcs-paper", 0.57),
    ],
)
def test_success_counting_lost_frames_as_misses(data, folder, method, floor):
    scores = [evaluate(sequence, method, "ope", data) for sequence in find_sequences(data / "tracking" / folder)]
    assert average(scores).figures()["auc_found"] >= floor
