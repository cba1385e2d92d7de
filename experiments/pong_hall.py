from functools import partial

from evo_blotto.experiment import experiment
from evo_blotto.games import pong
from pong_measures import MEASURES, PLAN


@experiment()
def main(lab):
    """Pong: with and without the hall of fame

    Does it help to keep playing past champions? The hall holds 16, and its rallies count toward the same
    budget of ticks.

    *Wins* is the last champion's share of 200 matches against `follower`, and *late payoff* is the mean for the
    champions of the last quarter.
    """
    variants = {
        "without": partial(pong.toolbox, algorithm="ga"),
        "with the hall": partial(pong.toolbox, algorithm="hall-of-fame"),
    }
    lab.compare(lab.run(variants, **PLAN), MEASURES, "method")


if __name__ == "__main__":
    main()
