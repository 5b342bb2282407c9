"""Zone geometry and the online event detector."""
