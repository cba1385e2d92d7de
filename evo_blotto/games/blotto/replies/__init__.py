"""Finding replies to a mixture: by listing all, by dynamic programming, or by annealing."""
