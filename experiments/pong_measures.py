"""What the Pong experiments share. No variant ever trains against a built-in controller."""

from evo_blotto.experiment import Metric, late

#: About a quarter of a default run.
PLAN = {"budget": 150_000_000, "measure_every": 10}
MEASURES = [
    Metric("Wins against follower", lambda run: run.game.trial(run.champion, "follower")[0], +1),
    Metric("Late payoff against follower", late("vs_follower"), +1),
    Metric("Generations", lambda run: run.last.number),
]
