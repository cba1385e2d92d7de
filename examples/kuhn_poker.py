"""Kuhn poker as a game of your own. Kuhn (1950) solved it: the first player loses 1/18 of a chip a hand."""

from itertools import permutations

from evo_blotto import evolve
from evo_blotto.games import own

CARDS = ("jack", "queen", "king")
# For each card: whether to bet when nobody has, and then for each card whether to call a bet.
GENOME = [(0, 1)] * 6


def hand(first, second, mine, theirs):
    """The first player's winnings. Each has put in a chip, and a bet is one more."""
    showdown = 1 if mine > theirs else -1
    if first[mine]:
        return 2 * showdown if second[3 + theirs] else 1
    if second[theirs]:
        return 2 * showdown if first[3 + mine] else -1
    return showdown


def play(first, second):
    return sum(hand(first, second, *deal) for deal in permutations(range(3), 2)) / 6


if __name__ == "__main__":
    rules = own.Rules(GENOME, enemy_genome=GENOME, stakes=2, name="Kuhn poker")
    toolbox = own.toolbox(rules, play, algorithm="nash-memory")
    run = evolve(toolbox, size=20, generations=50, seed=1, out="output/runs/kuhn-poker")
    genomes, probabilities = run.result(side=1)[1]
    for card, bets, calls in zip(CARDS, *(probabilities @ genomes).reshape(2, 3)):
        print(f"With a {card}, the second player bets {bets:.0%} and calls {calls:.0%} of the time.")
    print(f"Report: {run.out / 'report.html'}")
