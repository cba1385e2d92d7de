"""Turning pictures and replays into files."""
