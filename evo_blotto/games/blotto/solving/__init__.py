"""This package finds optimal mixtures without evolution, for `solve`."""
