"""The grid of players: who meets whom, and who copies whom."""
