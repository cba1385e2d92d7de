"""This package handles arrays, compiling and matrix games. Nothing here knows any game."""
