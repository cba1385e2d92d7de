from functools import partial

from evo_blotto.experiment import experiment
from evo_blotto.games import pong
from evo_blotto.wording import percent
from pong_measures import MEASURES, PLAN


@experiment()
def main(lab):
    """Pong: GA against CMA-ES

    Which learns more from the same number of ticks of self-play? The GA's settings were tuned for this game,
    while CMA-ES has DEAP's defaults and the same population, so the comparison favours the GA.

    *Wins* is the last champion's share of 200 matches against `follower`, and *late payoff* is the mean for the
    champions of the last quarter.
    """
    variants = {"GA": partial(pong.toolbox, algorithm="ga"), "CMA-ES": partial(pong.toolbox, algorithm="cma-es")}
    wins, _, _ = lab.compare(lab.run(variants, **PLAN), MEASURES, "method")
    lab.answer(
        f"The GA, with these settings. Its champions win {percent(wins.mean('GA'))} of their matches against "
        f"`follower`, and those of CMA-ES {percent(wins.mean('CMA-ES'))}.",
        given=wins.above("GA"),
    )


if __name__ == "__main__":
    main()
