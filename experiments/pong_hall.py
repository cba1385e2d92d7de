from functools import partial

from evo_blotto.experiment import experiment
from evo_blotto.games import pong
from evo_blotto.wording import percent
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
    wins, payoff, _ = lab.compare(lab.run(variants, **PLAN), MEASURES, "method")
    lab.answer(
        f"There is no sign that it does. Champions win {percent(wins.mean('with the hall'))} of their matches against "
        f"`follower` with the hall and {percent(wins.mean('without'))} without it, though that gap could be luck.",
        given=lab.seeds > 1
        and wins.mean("with the hall") < wins.mean("without")
        and not wins.apart("without", "with the hall")
        and not payoff.above("with the hall"),
    )


if __name__ == "__main__":
    main()
