"""What Python calls."""

# ruff: noqa: F401
from kernels.tracker.backdrop import forget_backdrop, learn_backdrop
from kernels.tracker.colours import blend_colours, colour_likeness, least_likeness, measure_colours, palette_likeness
from kernels.tracker.features import observe
from kernels.tracker.foreground import contrast
from kernels.tracker.learner import explore, keep_budget, learn, revisit, start_learning, unlearn
from kernels.tracker.looks import compare, cut_view, remember, summarise
from kernels.tracker.maps import cut_box
from kernels.tracker.paper_features import describe_as_paper
from kernels.tracker.sampling import sample
from kernels.tracker.search import search
from kernels.tracker.silhouette import learn_palette, mark_foreground, measure_stretch, segment
from kernels.tracker.size import fit_size, start_fitting
from kernels.tracker.straying import find_in_past
from kernels.tracker.template import focus_template, make_template
