"""Blotto as the rules say it, a battle at a time in exact fractions. It shares no code with the package."""

from fractions import Fraction
from itertools import combinations, permutations


def scores(first, second, weights="equal", redistribution=0, scoring=None, ties=None):
    """Both sides' scores, and the worth of all battles."""
    battles, rf = len(first), Fraction(str(redistribution))
    weights = {"equal": [1] * battles, "rising": range(1, battles + 1)}.get(weights, weights)
    weights = [Fraction(str(weight)) for weight in weights]
    troops, won = [[Fraction(str(x)) for x in side] for side in (first, second)], [0, 0]
    words = (scoring or "").split("-")
    winners = []
    for k, weight in enumerate(weights):
        lead = troops[0][k] - troops[1][k]
        winners.append(None if not lead else 0 if lead > 0 else 1)
        if lead:
            won[winners[k]] += weight
            for later in range(k + 1, battles):
                troops[winners[k]][later] += rf * abs(lead) / (battles - 1 - k)
        elif ties:
            won = [each + weight / 2 for each in won]
        if words[0] == "first" and max(won) >= Fraction(words[2]):
            break
        if words[-1] == "row" and lead and winners[-int(words[0]) :] == [winners[k]] * int(words[0]):
            won[winners[k]] += sum(weights[k + 1 :])
            break
    return *won, sum(weights)


def war(first, second, victory="plurality", *rules):
    """The first side's payoff."""
    ours, theirs, total = scores(first, second, *rules)
    if victory == "margin":
        return (ours - theirs) / total
    if victory == "majority":
        return (2 * ours > total) - (2 * theirs > total)
    return (ours > theirs) - (ours < theirs)


def under(rules):
    """`war` for a Rules object."""
    if rules.own:
        score = score_under(rules)
        return lambda first, second: (
            (score(first, second) > score(second, first)) - (score(first, second) < score(second, first))
        )
    return lambda first, second: war(
        first, second, rules.victory, rules.weights, rules.redistribution, rules.scoring, rules.ties
    )


def score_under(rules):
    """The first side's score."""
    if rules.own:
        return lambda first, second: round(float(rules.own.function(list(first), list(second))), 9)
    return lambda first, second: scores(first, second, rules.weights, rules.redistribution, rules.scoring, rules.ties)[
        0
    ]


def round_robin(rules, players):
    points = [0] * len(players)
    for i, j in combinations(range(len(players)), 2):
        payoff = under(rules)(players[i], players[j])
        points[i] += 1 + payoff
        points[j] += 1 - payoff
    return [float(total) for total in points]


def allocations(soldiers, battles, caps=None):
    if caps:
        return [each for each in allocations(soldiers, battles) if all(x <= cap for x, cap in zip(each, caps))]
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
    replies = {tuple(sorted(each)) if shuffled else each for each in allocations(soldiers, rules.battles, rules.caps)}
    return max(against(rules, reply, genomes, probabilities, shuffled) for reply in replies)
