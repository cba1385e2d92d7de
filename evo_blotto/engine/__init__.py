"""The engine holds the loop, and the evaluations and breedings that any game can use."""
