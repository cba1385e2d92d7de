"""The field called "textbook" has strategies from the literature, none of which is built in.

Their names are those of the Axelrod library, and they play as they do there, under noise too.
Run folders refer to this field by its name alone, so its members must stay as they are.
"""

from evo_blotto.games.dilemma.genome import C, D, Machine, State, genome_of, memory_one


def _machine(*states: tuple[int, ...]) -> Machine:
    """It starts in the first state. Each has its move and then its next states.

    Those are two, by the opponent's move, or four: after CC, CD, DC and DD.
    """
    rows = [State(move, tuple(after * (4 // len(after)))) for move, *after in states]
    return genome_of(0, rows)


TEXTBOOK: dict[str, Machine] = {
    # These never defect first.
    "two-tits-for-tat": _machine((C, 0, 1), (D, 2, 1), (D, 0, 1)),
    "hard-tit-for-tat": _machine((C, 0, 1), (D, 2, 1), (D, 3, 1), (D, 0, 1)),
    "hard-tit-for-two-tats": _machine((C, 0, 1), (C, 0, 2), (D, 3, 2), (D, 0, 1)),
    "slow-tit-for-two-tats": _machine(
        (C, 1, 2), (C, 1, 2, 1, 4), (C, 1, 4, 3, 4), (D, 1, 2, 1, 4), (D, 1, 4, 3, 4)
    ),
    "fool-me-once": _machine((C, 0, 1), (C, 1, 2), (D, 2, 2)),
    "spiteful-cc": _machine((C, 1, 2), (C, 1, 3), (C, 3, 3), (D, 3, 3)),
    "soft-grudger": _machine(
        (C, 0, 1), (D, 2, 2), (D, 3, 3), (D, 4, 4), (D, 5, 5), (C, 6, 6), (C, 0, 1)
    ),
    "firm-but-fair": memory_one([1, 0, 1, 2 / 3]),
    "soft-joss": memory_one([1, 0.1, 1, 0.1]),
    "zd-gtft-2": memory_one([1, 1 / 8, 1, 1 / 4]),
    "grofman": memory_one([1, 2 / 7, 2 / 7, 1]),
    # These test their opponent, or look for their own kind.
    "prober": _machine((D, 1, 1), (C, 2, 3), (C, 4, 6), (C, 5, 6), (D, 4, 4), (C, 5, 6), (D, 5, 6)),
    "prober-2": _machine(
        (D, 1, 1), (C, 3, 2), (C, 4, 6), (C, 5, 6), (C, 4, 4), (C, 5, 6), (D, 5, 6)
    ),
    "prober-3": _machine((D, 1, 1), (C, 2, 4), (D, 2, 2), (C, 3, 4), (D, 3, 4)),
    "tester": _machine(
        (D, 1, 4), (C, 2, 4), (C, 3, 4, 2, 4), (D, 3, 4, 2, 4), (C, 4, 5), (D, 4, 5)
    ),
    "handshake": _machine((C, 1, 3), (D, 3, 2), (C, 2, 2), (D, 3, 3)),
    "fortress-3": _machine((D, 0, 1), (D, 0, 2), (C, 2, 0)),
    "fortress-4": _machine((D, 0, 1), (D, 0, 2), (D, 0, 3), (C, 3, 0)),
    # These are contrary, or deaf.
    "bully": _machine((D, 0, 1), (C, 0, 1)),
    "anti-tit-for-tat": _machine((C, 1, 0), (D, 1, 0)),
    "win-shift-lose-stay": memory_one([0, 1, 1, 0], first=0),
    "cycler-ccd": _machine((C, 1, 1), (C, 2, 2), (D, 0, 0)),
    "cycler-ddc": _machine((D, 1, 1), (D, 2, 2), (C, 0, 0)),
    "cycler-cccd": _machine((C, 1, 1), (C, 2, 2), (C, 3, 3), (D, 0, 0)),
    # These defect by chance, even when nothing provokes them.
    "zd-extort-4": memory_one([11 / 17, 0, 8 / 17, 0]),
    "zd-set-2": memory_one([3 / 4, 1 / 4, 1 / 2, 1 / 4]),
    "stochastic-wsls": memory_one([0.95, 0.05, 0.05, 0.95]),
    "stochastic-cooperator": memory_one([0.935, 0.229, 0.266, 0.42]),
}
