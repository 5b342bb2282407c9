"""Measure trackers on published datasets."""
