"""How Pong appears in reports."""

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.network import weight_count
from evo_blotto.games.neural import show_weights
from evo_blotto.games.pong.match import play
from evo_blotto.games.pong.pictures import replay
from evo_blotto.games.pong.rules import Rules
from evo_blotto.views.blocks import Block

OPPONENTS = {
    "follower": "moves toward the ball's height",
    "predictor": "moves to where the ball will arrive, and never misses",
    "still": "never moves",
}


class PongView(View):
    title = "pong"
    genome_word = "weights"
    matches_word = "ticks"
    opponents = OPPONENTS
    keeps_lineage = True
    rules: Rules

    def show(self, genome: Genome, side: int) -> str:
        return show_weights(genome, weight_count(self.rules.layers))

    def opening(self, log: RunLog) -> list[Block]:
        """The first of the matches by which three champions were measured against the follower."""
        last = log.last.number
        every = log.setup["measure_every"]
        early = last // 20 // every * every
        middle = last // 2 // every * every
        replays: list[Block] = []
        for generation in sorted({early, middle, last}):
            match = play(log.logged_champions[generation].strategy, "follower", self.rules, seed=0)
            title = f"Generation {generation:,} against the follower"
            replays.append(replay(match, title, "The champion", "follower"))
        return replays
