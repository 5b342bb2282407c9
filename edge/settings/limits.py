"""Limits that the config and the library share. It imports nothing, since `MultiTracker` needs only numpy."""

USUAL_TARGETS, MAX_TARGETS = 40, 64
