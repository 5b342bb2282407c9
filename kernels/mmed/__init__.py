"""The hot loops of the MMED trainer: the search for violated constraints, and the dual solver."""
