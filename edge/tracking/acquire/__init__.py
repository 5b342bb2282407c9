"""Acquisition: picking up targets when nobody draws a box."""
