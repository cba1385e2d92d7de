from functools import partial

import numpy as np
from methods_games import DIMENSIONS, SITES, compare_on_one, inspection, nash_conv

from evo_blotto.experiment import RESULT, Metric, dots, experiment
from evo_blotto.games import blotto

METHODS = {
    "ga": {},
    "hall-of-fame": {"algorithm": "hall-of-fame"},
    "nash-memory": {"algorithm": "nash-memory"},
    "lexicase": {"selection": "lexicase"},
    "pareto": {"algorithm": "pareto"},
    "league": {"algorithm": "league"},
    "map-elites": {"breeding": "map-elites"},
}
QUIET = {"measure_every": 10**6, "report": False}
RULES = blotto.Rules(20, 4, weights="rising", enemy_soldiers=21)
GENERATIONS = Metric("Generations", lambda run: run.last.number)


def settings_of(method, cells):
    return METHODS[method] | ({"cells": cells} if method == "map-elites" else {})


def on_a_plain_toolbox(lab, topic, make, cells, **plan):
    results = {}
    for method in METHODS:
        results |= lab.run({method: make}, topic, effort=0, **QUIET, **plan, **settings_of(method, cells))
    return results


def weakest_dimension(run):
    _, (strategies, probabilities) = run.result()
    return probabilities @ np.min(strategies, axis=1)


def on_compare_on_one(lab):
    results = on_a_plain_toolbox(
        lab, "compare-on-one", compare_on_one, [(0, DIMENSIONS, DIMENSIONS)], size=100, budget=600_000
    )
    weakest = Metric("Weakest dimension", weakest_dimension, +1)
    strongest = Metric("The champion's strongest", lambda run: max(run.champion))
    early, _, _ = lab.compare(results, [weakest, strongest, GENERATIONS], "method", "compare-on-one")

    topic = "compare-on-one, long"
    results = {}
    for method in ("ga", "pareto"):
        plan = {"size": 100, "generations": 1000, "effort": 0} | QUIET
        results |= lab.run({method: compare_on_one}, topic, **plan, **METHODS[method])
    late, _ = lab.compare(results, [weakest, strongest], "method", topic)
    return early, late


def last_two_battles(allocation):
    return allocation[2:]


def blotto_toolbox(method):
    toolbox = blotto.toolbox(RULES, **settings_of(method, [(0, 21, 7)] * 2))
    if method == "map-elites":
        toolbox.register("behaviour", last_two_battles)
    return toolbox


def on_blotto(lab):
    variants = {method: partial(blotto_toolbox, method) for method in METHODS}
    results = lab.run(variants, "Blotto", budget=500_000, **QUIET)
    population = Metric("Population exploitability", lambda run: run.audits[0].exploits["population"].amount, -1)
    of_the_result, of_the_population, _ = lab.compare(results, [RESULT, population, GENERATIONS], "method", "Blotto")
    masters = lab.master_tournament(results, "Blotto")
    return of_the_result, of_the_population, masters


def of_the_results(run):
    mixtures = [run.result(side).mixture for side in (0, 1)]
    return nash_conv(*(np.bincount(np.ravel(sites), chances, SITES) for sites, chances in mixtures))


def of_the_populations(run):
    return nash_conv(*(np.bincount(np.ravel(sites), minlength=SITES) / len(sites) for sites in run.populations))


def on_inspection(lab):
    results = on_a_plain_toolbox(lab, "inspection", inspection, [(0, SITES, SITES)], size=30, budget=100_000)
    metrics = [Metric("Results' NashConv", of_the_results, -1), Metric("Populations' NashConv", of_the_populations, -1)]
    return lab.compare(results, [*metrics, GENERATIONS], "method", "inspection")[0]


@experiment()
def main(lab):
    """Lexicase, Pareto coevolution, league play and MAP-Elites

    Does any of these find a better result than the plain GA, a hall of fame and Nash memory, in as many matches? Each
    has its defaults, and every game has two populations. A run's result is its mixture, or else its last champion.

    - In De Jong and Pollack's **compare-on-one**, a learner and a test are five numbers each. The learner passes if it
      reaches the test in the test's highest dimension. A mutation adds from −0.15 to 0.05 to two dimensions, so it
      mostly harms. The yardstick is the weakest dimension of the learners' result, which starts near 0.01.
    - In **Blotto**, 20 soldiers meet 21 over four battles worth 1 to 4. The yardstick is the first side's exact
      exploitability.
    - In the **inspection** game, an inspector and a smuggler each pick one of 40 sites, which are worth different
      amounts to the two. Its only equilibrium mixes. The yardstick is the exact NashConv, which is the sum of what
      both would gain by deviating.

    A population's figure is that of its members played as a mixture. For MAP-Elites, the behaviour is the highest
    dimension, the soldiers in the last two battles on a map of 7 by 7 cells, and the site.
    """
    early, late = on_compare_on_one(lab)
    exploitability, of_the_population, masters = on_blotto(lab)
    conv = on_inspection(lab)
    lab.answer(
        "Only Pareto coevolution does, and only on compare-on-one. It alone raises the weakest dimension, which in "
        f"1,000 generations reaches {late.mean('pareto'):.2f}, while the GA's falls to {late.mean('ga'):.2f}. "
        "Lexicase and MAP-Elites breed specialists there, and do worse than the GA. Where the answer is a mixture, "
        f"only Nash memory comes close: its exploitability in Blotto is {exploitability.mean('nash-memory'):.2f}, and "
        "it solves the general-sum inspection game in every run. In Blotto, a MAP-Elites population is harder to "
        f"exploit than the GA's ({of_the_population.mean('map-elites'):.2f} against "
        f"{of_the_population.mean('ga'):.2f}), and the master tournament puts no method's champions clearly ahead of "
        "the GA's. League play is no clear gain in any of the three games.",
        given=early.above("pareto")
        and all(early.mean(method) < 0 for method in early.others("pareto"))
        and late.above("pareto")
        and early.above("ga", "lexicase", "map-elites")
        and exploitability.below("nash-memory")
        and conv.below("nash-memory")
        and conv["nash-memory"].max() < 1e-9
        and of_the_population.below("map-elites", "ga")
        and not any(masters.above(method, "ga") for method in masters.others("ga"))
        and not any(scores.apart("league", "ga") for scores in (early, exploitability, of_the_population, conv)),
    )
    panels = {"compare-on-one: weakest dimension ↑": early, "Blotto: exploitability ↓": exploitability}
    lab.figure(dots("Three games", panels | {"inspection: NashConv ↓": conv}), main=True)


if __name__ == "__main__":
    main()
