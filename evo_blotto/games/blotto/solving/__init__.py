"""Optimal mixtures without evolution, for `solve`."""
