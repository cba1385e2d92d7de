from functools import partial

from evo_blotto.experiment import experiment
from evo_blotto.games import pong
from evo_blotto.wording import percent
from pong_measures import MEASURES, PLAN


@experiment()
def main(lab):
    """Pong: weight bounds

    How large must weights be allowed to grow? The inputs lie within ±1, and a paddle that is a tenth of the
    field from the ball needs to move at full speed, so a network has to amplify.

    All runs play the same number of ticks. *Wins* is the last champion's share of 200 matches against
    `follower`, and *late payoff* is the mean for the champions of the last quarter.
    """
    variants = {f"±{bound}": partial(pong.toolbox, pong.Rules(bound=bound), algorithm="ga") for bound in (0.5, 1, 2, 8)}
    wins, _, _ = lab.compare(lab.run(variants, **PLAN), MEASURES, "bound")
    lab.answer(
        f"±2 is enough. Champions then win {percent(wins.mean('±2'))} of their matches against `follower`, and ±8 does "
        f"not clearly improve on that. Held within ±0.5, they win only {percent(wins.mean('±0.5'))}.",
        given=wins.mean("±2") > 0.9 and not wins.above("±8", "±2") and wins.below("±0.5", "±2"),
    )


if __name__ == "__main__":
    main()
