"""This package defines games, individuals, mixtures, pieces and the toolbox."""
