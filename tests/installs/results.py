"""Print the kernel variant, and every bit that the pipeline makes of a clip of raw frames."""

import json
import sys

import numpy as np

from edge import native
from edge.config import load_config
from edge.events.model import load_model
from edge.runtime.commands import Track
from edge.runtime.pipeline import Pipeline
from edge.sources.demo import MODEL

RUNS = [("dlcs", "off", 90), ("dlcs", "motion", 30), ("scale-dlcs-paper", "off", 8), ("tensor", "off", 3)]

clip = np.load(sys.argv[1])
frames, box = clip["frames"], tuple(clip["box"].tolist())
zone = {"name": "right", "polygon": [[200, 0], [640, 0], [640, 480], [200, 480]], "approach_s": 2}
results = {"variant": native.variant()}

for method, acquire, count in RUNS:
    config = load_config({"method": method, "max_targets": 2, "zones": [zone], "acquire": {"method": acquire}})
    pipeline = Pipeline(config, [load_model(MODEL)])
    rows = results[f"{method} {acquire}"] = []
    for index, frame in enumerate(frames[:count]):
        commands = [(Track(box), None)] if index == 0 and acquire == "off" else []
        messages, steps, _ = pipeline.step(frame, index / 30, commands)
        unrounded = [[*target.last_box, *target.velocity, target.confidence] for target in pipeline.tracks.targets()]
        rows.append({"messages": messages, "steps": [step.hex() for step in steps.values()], "boxes": unrounded})

print(json.dumps(results))
