"""The statistics of tournaments and of experiments. They know no game."""
