"""This is tanks as the engine sees it. An individual is one tank, and a strategy is a team."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome, Population, genomes
from evo_blotto.core.limits import MOST_GENES, Extent, Limits
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import opponents_in
from evo_blotto.core.replies import Reply
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.games.neural import Neural, NeuralReplies
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import BUILT_IN, genes, play, starts, trial
from evo_blotto.games.tanks.menu import MENU, SELF_PLAY, SHAPING, SPARRING, TEAMS
from evo_blotto.games.tanks.pictures import TanksView
from evo_blotto.games.tanks.rules import BOUND, HEALTH, NEW, TEAM, Rules
from evo_blotto.numerics.arrays import Array, Lineups, Pairs, every_pair
from evo_blotto.settings import InputError


class Tanks(Neural):
    name = "tanks"
    # A game is slow, and has less luck in it than a rally of Pong.
    training_sample = 3
    rules: Rules

    def __init__(self, rules: Rules, shaping: float = 0) -> None:
        super().__init__(rules, sides=2, genes=genes(rules), bound=BOUND)
        self.shaping = shaping
        self.widest_lead = 2 + shaping
        self.view = TanksView(rules)
        self.limits = TanksLimits(rules)
        measured = {name: BUILT_IN[name] for name in ("idle", "scripted")}
        self.replies = TanksReplies(self, measured)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        payoffs = self.winners(groups[0], groups[1], lineups, np.arange(lineups.shape[1]), seed)
        return np.column_stack([payoffs, -payoffs])

    def winners(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> Array:
        start = starts(self.rules, streams.max() + 1, seed)
        return play(self.rules, first, second, start.of(streams), pairs=pairs).winners

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.training(first, second, pairs, pairs[1], seed)

    def training(
        self, first: Array, second: Array, pairs: Pairs, streams: Array, seed: int
    ) -> tuple[Array, int]:
        """A tank's four clones play one game against a rival's, for 2, 1 or 0 points plus shaping.

        The shaping is a share: half for closing the whole way, and half for shooting the base away.
        """
        start = starts(self.rules, streams.max() + 1, seed, training=True)
        games = play(self.rules, first, second, start.of(streams), pairs=pairs)
        earned = 1 + np.outer(games.winners, (1, -1))
        if self.shaping:
            closed = games.progress().mean(axis=2)
            shelled = np.minimum(1, games.tanks(kernel.SHELLED).sum(axis=2) / HEALTH)
            earned = earned + self.shaping * (closed + shelled) / 2
        return earned, games.ticks

    def trial(
        self, team: Genome, rival: Genome | str, map: int | str = NEW, count: int = 200
    ) -> Array:
        """Return a team's shares of wins, draws and losses, on that map or on unseen ones."""
        return trial(self.rules.on(map), team, rival, count)


class TanksLimits(Limits):
    def __init__(self, rules: Rules) -> None:
        super().__init__(genes(rules))
        self.rules = rules

    def check_length(self, run: Extent) -> None:
        """A run keeps two champion teams a generation."""
        generations = run.generations
        if run.budget:  # Few games are over within 100 ticks, which bounds what a budget buys.
            least_ticks = math.ceil(run.size / TEAM) * min(100, self.rules.ticks)
            generations = min(generations, run.budget // least_ticks)
        most = MOST_GENES // (2 * TEAM * genes(self.rules))
        if generations > most:
            raise InputError(
                f"generations must be at most {most:,} for these tanks, "
                "or their champions outgrow memory"
            )


class TanksReplies(NeuralReplies):
    history_size = 13
    exploit_every = 5

    def table(self, side: int, mine: Array, profile: list[Array], seed: int) -> Array:
        """One game against each opponent will do, since the test of progress has many."""
        theirs = opponents_in(profile, side)
        pairs = every_pair(len(mine), len(theirs))
        return self.game.winners(mine, theirs, pairs, pairs[1], seed).reshape(len(mine), -1)

    def as_mixture(self, population: Population) -> Mixture:
        """Neighbours form teams. Breeding leaves them in no order, apart from any elite."""
        teams = math.ceil(len(population) / TEAM)
        return Mixture.of(np.resize(genomes(population), (teams, TEAM * self.game.genes)).tolist())

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """Search briefly among teams of four clones, since every try costs many games."""
        reply = self.climbed_reply(side, theirs, seed, restarts=4 * effort, steps=10)
        return reply._replace(genome=reply.genome * TEAM)

    def value(self) -> tuple[float, float]:
        return 0.0, 0.0

    def measure_every(self, size: int) -> int:
        return 5


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """Return a DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        **settings: The command line's options with underscores, such as `algorithm="roaming"`.
    """
    rules = rules or Rules()
    method = choose(MENU, settings)
    if rules.map is None:
        rules = rules.on(method.defaults["map"])
    if rules.bearings is None:
        rules = replace(rules, bearings=method.defaults.get("bearings"))
    if method.evaluation in (TEAMS, SPARRING, SELF_PLAY):  # They pay by formulas of their own.
        game = Tanks(rules)
        if method.evaluation is SELF_PLAY:
            # Large first weights fix habits by luck, such as turning the long way round.
            game.first_spread = 0.1
        return assemble(game, method)
    game = Tanks(rules, method.read(SHAPING))
    game.payoffs.block = 8  # So that even a small round robin keeps several cores busy.
    return assemble(game, method)
