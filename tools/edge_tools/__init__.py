"""The command line, and the tools that run off the board."""
