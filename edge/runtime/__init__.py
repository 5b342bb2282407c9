"""The frame loop, and the commands, rules and health around it."""
