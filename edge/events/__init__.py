"""Zones and early events: from tracked boxes to `event` messages."""
