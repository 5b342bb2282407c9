"""Identity: which box is which thing, and when a track is born and ends."""
