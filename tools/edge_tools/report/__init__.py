"""What happened, from logs: `survey` reads one run, `gather` joins them, and `facts`, `text` and `page` tell it."""
