"""Blotto as the rules say it, a battle at a time in exact fractions. It shares no code with the package."""

from fractions import Fraction
from itertools import combinations, permutations


def war(first, second, victory="plurality", weights="equal", redistribution=0):
    """The first side's payoff."""
    battles, rf = len(first), Fraction(str(redistribution))
    weights = {"equal": [1] * battles, "rising": range(1, battles + 1)}.get(weights, weights)
    weights = [Fraction(str(weight)) for weight in weights]
    troops, won = [[Fraction(str(x)) for x in side] for side in (first, second)], [0, 0]
    for k, weight in enumerate(weights):
        lead = troops[0][k] - troops[1][k]
        if lead:
            winner = 0 if lead > 0 else 1
            won[winner] += weight
            for later in range(k + 1, battles):
                troops[winner][later] += rf * abs(lead) / (battles - 1 - k)
    if victory == "margin":
        return (won[0] - won[1]) / sum(weights)
    if victory == "majority":
        return (2 * won[0] > sum(weights)) - (2 * won[1] > sum(weights))
    return (won[0] > won[1]) - (won[0] < won[1])


def under(rules):
    """`war` for a Rules object."""
    return lambda first, second: war(first, second, rules.victory, rules.weights, rules.redistribution)


def round_robin(rules, players):
    points = [0] * len(players)
    for i, j in combinations(range(len(players)), 2):
        payoff = under(rules)(players[i], players[j])
        points[i] += 1 + payoff
        points[j] += 1 - payoff
    return [float(total) for total in points]


def allocations(soldiers, battles):
    if battles == 1:
        return [(soldiers,)]
    return [(x, *rest) for x in range(soldiers + 1) for rest in allocations(soldiers - x, battles - 1)]


def against(rules, reply, genomes, probabilities, shuffled=False):
    """A reply's expected payoff against a mixture."""
    total = 0.0
    for genome, probability in zip(genomes, probabilities):
        orders = set(permutations(genome)) if shuffled else [genome]
        total += probability * sum(under(rules)(reply, order) for order in orders) / len(orders)
    return total


def best_reply(rules, soldiers, genomes, probabilities, shuffled=False):
    """The most that any allocation earns against a mixture."""
    replies = {tuple(sorted(each)) if shuffled else each for each in allocations(soldiers, rules.battles)}
    return max(against(rules, reply, genomes, probabilities, shuffled) for reply in replies)
