"""This package reads a contest's field of entries, ranks it, and finds the best reply to it."""
