"""Adapters bring in games that others wrote. They need `pettingzoo` or `open_spiel`."""
