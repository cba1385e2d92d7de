"""Tanks as the engine sees it. An individual is one tank, and a strategy is a team."""

from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Reply
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import MOST_GENES, Genome, Mixture, Pairs
from evo_blotto.engine.individuals import Population, genomes
from evo_blotto.engine.method import assemble
from evo_blotto.engine.referee import shares
from evo_blotto.games.neural import Neural
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import pictures
from evo_blotto.games.tanks.match import BUILT_IN, Games, genes, joined, play, starts
from evo_blotto.games.tanks.method import Method
from evo_blotto.games.tanks.replay import filmed, replay
from evo_blotto.games.tanks.rules import BOUND, COLOURS, NEW, TEAM, USUAL_MAP, Rules
from evo_blotto.games.tanks.training import MILESTONES
from evo_blotto.measures.search import search
from evo_blotto.settings import InputError
from evo_blotto.wording import counted, percent

#: The games from which a report picks a replay.
TAKES = 8
#: The luck of `trial`, which is not the logbook's.
TRIAL = 2**63


class Tanks(Neural):
    name, sides = "tanks", 2
    match_word = "game"
    about_fitness = "A tank earns 100 for closing the whole way to the enemy base, before any penalty or siege reward."
    about_population = "The population is dealt into teams, which are played as a mixture."
    history_size, exploit_every = 13, 5
    paints = pictures.PAINTS
    curves = (("mean", "Mean fitness"), ("closed", "Tanks that came most of the way"))
    rules: Rules

    def __init__(self, rules: Rules) -> None:
        super().__init__(genes(rules), BOUND, BUILT_IN)
        self.rules = rules

    def afford(self, toolbox: Toolbox, begun: bool, size: int, generations: int, budget: int | None) -> None:
        """A run keeps two champion teams a generation. Few games are over within 100 ticks, which bounds a budget's."""
        if budget:
            generations = min(generations, budget // (-(-size // TEAM) * min(100, self.rules.ticks)))
        if generations > (most := MOST_GENES // (2 * TEAM * self.genes)):
            raise InputError(f"generations must be at most {most:,} for these tanks, or their champions outgrow memory")

    def side_name(self, side: int) -> str:
        return f"{COLOURS[side]} team"

    def show(self, genome: Genome, side: int) -> str:
        return f"{TEAM} tanks of {super().show(genome, side)}"

    def fielded(self, population: Population) -> Mixture:
        """Neighbours form teams. Breeding leaves them in no order, apart from any elite."""
        return Mixture.of(np.resize(genomes(population), (-(-len(population) // TEAM), TEAM * self.genes)).tolist())

    def _play(self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Games:
        start = starts(self.rules, luck.max() + 1, seed).of(luck)
        cuts = [slice(game, game + 256) for game in range(0, len(luck), 256)]  # Each game gets a copy of its teams.
        return joined([play(self.rules, first[pairs[0, cut]], second[pairs[1, cut]], start.of(cut)) for cut in cuts])

    def winners(self, first: Array, second: Array, pairs: Pairs, luck: Array, seed: int) -> Array:
        return self._play(first, second, pairs, luck, seed).winners

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """For the engine's evaluators: a tank's four clones play one game against a rival's."""
        games = self._play(first, second, pairs, pairs[1], seed)
        return 1 + np.outer(games.winners, (1, -1)), int(games.outcomes[:, k.TICKS].sum())

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """A short search among teams of four clones, since every try costs many games."""
        reply = search(self, side, theirs, seed, 4 * effort, 10)
        return reply._replace(genome=reply.genome * TEAM)

    def value(self) -> tuple[float, float]:
        return 0.0, 0.0

    def measure_every(self, size: int) -> int:
        return 5

    def trial(self, team: Genome, rival: Genome | str, map: int | str = NEW, count: int = 200) -> Array:
        """A team's shares of wins, draws and losses against another or a built-in, on that map or on unseen ones."""
        rules, theirs = self.rules.on(map), [BUILT_IN[rival]] if isinstance(rival, str) else rival
        games = play(rules, np.array(team), np.array(theirs), starts(rules, count, TRIAL))
        return shares(games.winners)[:3].mean(axis=1)

    def verdict(self, chronicle: Chronicle, side: int) -> list[str]:
        first, last = chronicle.row(side), chronicle.row(side - 2)
        team, sentences = chronicle.last_champion(side).strategy, []
        if chronicle.last.number:
            sentences.append(f"Mean fitness went from {first['mean']:.3g} to {last['mean']:.3g}.")
        if "closed" in last:
            games = sum(last[f"ended_{way}"] for way in k.ENDINGS)
            sentences.append(
                f"In the last generation {percent(last['closed'])} of its tanks came most of the way to the "
                f"{COLOURS[1 - side]} base, which fell in {last['bases_destroyed']:,} of {counted(games, 'game')}."
            )
        wins = self.trial(team, "idle", count=100)[0]
        return [*sentences, f"Its champions beat the idle team on {wins:.0%} of 100 maps that they never saw."]

    def opening(self, chronicle: Chronicle) -> list[Block]:
        last, replays = chronicle.last.number, []
        for number in sorted({number for number in MILESTONES if 0 < number < last} | {last}):
            blue, red = (chronicle.champions_of(side, [number]) for side in (0, 1))
            title = f"Generation {number:,}: the fiercest of {TAKES} games between the champions"
            replays.append(replay(filmed(self.rules, blue, red, 0, TAKES))._replace(title=title))
        return [*pictures.paths(chronicle, self.rules), *replays, *pictures.endings(chronicle)]

    def pictures(self, chronicle: Chronicle, side: int) -> list[Block]:
        return pictures.deeds(chronicle, side)


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the settings of `Method`, such as algorithm="roaming"."""
    method, rules = Method.of(settings), rules or Rules()
    if rules.map is None:
        rules = rules.on(NEW if method.algorithm == "roaming" else USUAL_MAP)
    return assemble(Tanks(rules), method)
