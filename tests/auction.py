"""One game in two forms, for the tests and the benchmark of a fast `play`."""

import numpy as np

from evo_blotto import batched


def auction(first, second):
    won = 0
    for prize in range(len(first)):
        if first[prize] > second[prize]:
            won += prize + 1
        elif first[prize] < second[prize]:
            won -= prize + 1
    return won


@batched
def auctions(firsts, seconds):
    return np.sign(firsts - seconds) @ np.arange(1, firsts.shape[1] + 1)
