from functools import partial

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.experiment import RESULT, Metric, clearly_positive, dots, experiment
from evo_blotto.games import blotto, dilemma, party, pong, tanks
from evo_blotto.games.dilemma.machines import built_in_payouts
from evo_blotto.wording import listing

#: Luck that no run and no logbook has used.
FRESH = 2**40
#: A smaller gain can be steady, and still be no learning to speak of.
LEAST_GAIN = 0.01


def against(name):
    """A scorer: the expected payoff of a mixture against that fixed opponent."""

    def score(game, mixture):
        opponent = game.measuring.fixed_opponents(game.rival(0))[name]
        tries = range(FRESH, FRESH + game.measuring.retrials // 4 + 1)
        payoffs = np.mean([game.payoffs.expected(0, mixture.genomes, opponent, seed) for seed in tries], axis=0)
        return float(mixture.probabilities @ payoffs)

    return score


def against_built_in(game, mixture):
    return built_in_payouts(game.rules, mixture.genomes[0].tolist())[:, 0].mean()


def compare(lab, topic, variants, score, budget, effort=0):
    """Returns the scores that the algorithms are judged by."""

    def at_the_start(run):
        return score(run.game, Mixture.of([run.champions[0].strategy]))

    def at_the_end(run):
        return score(*run.result())

    results = lab.run(variants, topic, budget=budget, effort=effort, measure_every=10**6, report=False)
    measures = [Metric("First champion", at_the_start), Metric("Result's score", at_the_end, +1)]
    if effort:
        measures.append(RESULT)
    measures.append(Metric("Generations", lambda run: run.last.number))
    first, last, *others = lab.compare(results, measures, "algorithm", topic)

    learners = [f"`{name}`" for name in results if clearly_positive(last[name] - first[name] - LEAST_GAIN)]
    who = "every algorithm" if len(learners) == len(results) else listing(learners or ["no algorithm"])
    gains = f"the score clearly rises by more than {LEAST_GAIN} over the first champion's with {who}."
    lab.found(f"Learning, {topic}", gains)
    return others[0] if effort else last


def every_algorithm(game, rules, without=()):
    """League play, Pareto coevolution and Nash memory for general sums are in methods.py."""
    names = [name for name in game.MENU.algorithms() if name not in (*without, "league", "pareto")]
    return {name: partial(game.toolbox, rules, algorithm=name) for name in names}


@experiment()
def main(lab):
    """Every algorithm on every game

    Which algorithm learns most from the same amount of play, and does each learn at all? Each has its defaults for the
    game. A run's result is its mixture, or else its last champion. It is scored against opponents that training
    never met, beside the best of the random start.

    | Game | Score |
    |---|---|
    | Blotto, 30 soldiers over 5 battles worth 1 to 5 | the payoff against `uniform` |
    | party, `mixed` | the payoff against `weakest`. The two round robins play 50 battles a pairing here. |
    | Pong | the payoff against `follower` |
    | tanks | blue's payoff against `idle`, on the map that it trained on |
    | the dilemma, 100 games a match | the payout per game against the eight built-in strategies |

    The budgets are short of what some algorithms play by default, so this compares early learning. In tanks, those
    that play a round robin get only a few generations. In Blotto the best of a random start already does well against
    `uniform`, so learning shows only in exploitability.
    """
    variants = every_algorithm(blotto, blotto.Rules(30, 5, weights="rising"))
    in_blotto = compare(lab, "Blotto", variants, against("uniform"), 500_000, effort=1)

    variants = every_algorithm(party, party.Rules("mixed"))
    for name in ("hall-of-fame", "fitness-sharing"):
        variants[name] = partial(variants[name], series=50)
    in_party = compare(lab, "party", variants, against("weakest"), 10_000_000)

    in_pong = compare(lab, "Pong", every_algorithm(pong, pong.Rules()), against("follower"), 150_000_000)

    variants = every_algorithm(tanks, tanks.Rules(), ["roaming", "sparring", "self-play"])
    in_tanks = compare(lab, "tanks", variants, against("idle"), 1_500_000)

    variants = every_algorithm(dilemma, dilemma.Rules(games=100), ["grid", "nash-memory"])
    compare(lab, "dilemma", variants, against_built_in, 100_000_000)

    lab.answer(
        "That depends on the game. In Blotto, Nash memory's result is the hardest to exploit "
        f"({in_blotto.mean('nash-memory'):.2f}), and fictitious play's comes next "
        f"({in_blotto.mean('fictitious-play'):.2f}). In Pong, the plain GA and `mirrored-es` learn to beat `follower`, "
        "while the swarm mostly loses to it and fictitious play all but always does. In party combat and tanks, "
        f"{lab.seeds} seeds single out no winner.",
        given=in_blotto.below("nash-memory")
        and in_blotto.below("fictitious-play", *in_blotto.others("nash-memory", "fictitious-play"))
        and all(clearly_positive(in_pong[name]) for name in ("ga", "mirrored-es"))
        and clearly_positive(-in_pong["pso"])
        and in_pong.mean("fictitious-play") < -0.95
        and not any(scores.above(name) for scores in (in_party, in_tanks) for name in scores.results),
    )
    panels = {"Blotto: exploitability ↓": in_blotto, "party: score ↑": in_party}
    panels |= {"Pong: score ↑": in_pong, "tanks: score ↑": in_tanks}
    lab.figure(dots("Four games", panels), main=True)


if __name__ == "__main__":
    main()
