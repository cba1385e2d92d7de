"""Games that others wrote. Each adapter needs its own package: `pettingzoo` or `open_spiel`."""
