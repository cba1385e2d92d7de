"""The loop, the evaluations and breedings that any game can use, and their registry."""
