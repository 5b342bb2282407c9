"""What Python calls."""

from kernels.tracker.learner import explore, keep_budget, learn, revisit, start_learning, unlearn
from kernels.tracker.maps import cut_box
from kernels.tracker.paper_features import describe_as_paper
from kernels.tracker.sampling import sample
from kernels.tracker.search import make_template, search

__all__ = [
    "cut_box",
    "describe_as_paper",
    "explore",
    "keep_budget",
    "learn",
    "make_template",
    "revisit",
    "sample",
    "search",
    "start_learning",
    "unlearn",
]
