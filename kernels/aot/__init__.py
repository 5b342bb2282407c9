"""What turns numba source into plain shared libraries, and what that source may use."""
