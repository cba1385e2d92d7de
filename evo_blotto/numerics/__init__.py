"""Arrays, compiling and matrix games. Nothing here knows any game."""
