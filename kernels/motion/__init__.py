"""Find what moves before a fixed camera, on a coarse grid whose size does not depend on the frame's."""
