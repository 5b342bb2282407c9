"""Train early event models, and measure them."""
