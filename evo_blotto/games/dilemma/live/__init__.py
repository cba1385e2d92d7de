"""The simulation behind the live page."""
