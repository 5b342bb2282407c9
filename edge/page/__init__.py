"""The page: a picture with the results drawn on it, for a browser."""
