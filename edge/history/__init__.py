"""Looking back at a log: what happened, at what time of day, and how it looked."""
