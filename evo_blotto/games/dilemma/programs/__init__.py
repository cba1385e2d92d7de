"""Some strategies are people's code. Each match of theirs is played in a process of its own.

`hosts` hands matches to a `host`, which is a small process that forks once for each `match`.
Forking costs more the more a process holds, so what a host imports keeps clear of NumPy and Numba.
"""
