"""This package makes a run, and writes, reads and continues its folder."""
