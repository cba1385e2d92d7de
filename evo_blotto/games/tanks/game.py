"""Tanks as the engine sees it. An individual is one tank, and a strategy is a team."""

from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import MOST_GENES, Genome, Mixture
from evo_blotto.engine.individuals import Individual, Population, genomes
from evo_blotto.engine.method import assemble
from evo_blotto.engine.referee import shares
from evo_blotto.games.network import jittered, legal
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import pictures
from evo_blotto.games.tanks.match import BUILT_IN, Games, genes, joined, play, starts
from evo_blotto.games.tanks.method import Method
from evo_blotto.games.tanks.replay import filmed, replay
from evo_blotto.games.tanks.rules import BOUND, COLOURS, DECIMALS, NEW, TEAM, USUAL_MAP, Rules
from evo_blotto.games.tanks.training import MILESTONES
from evo_blotto.measures.search import search
from evo_blotto.settings import InputError

#: The games behind each of `expected`, and those from which a report picks a replay.
SAMPLE, TAKES = 16, 8
#: The luck of `trial`, which is not the logbook's.
TRIAL = 2**63


class Tanks(Duel):
    name, sides = "tanks", 2
    genome_word, match_word, matches_word = "weights", "game", "ticks"
    about_fitness = "A tank earns 100 for closing the whole way to the enemy base, before any penalty or siege reward."
    block, history_size, exploit_every = 64, 13, 5
    paints = pictures.PAINTS
    curves = (("mean", "Mean fitness"), ("closed", "Tanks that came most of the way"))
    # Of four games, only a clean sweep is taken for more than luck.
    matches_per_payoff, noise = 4, 0.9
    rules: Rules

    def __init__(self, rules: Rules) -> None:
        self.rules, self.genes = rules, genes(rules)

    def describe(self) -> str:
        return str(self.rules)

    def afford(self, size: int, generations: int, budget: int | None) -> None:
        """A run keeps two champion teams a generation. Few games are over within 100 ticks, which bounds a budget's."""
        if budget:
            generations = min(generations, budget // (-(-size // TEAM) * min(100, self.rules.ticks)))
        if generations > (most := MOST_GENES // (2 * TEAM * self.genes)):
            raise InputError(f"generations must be at most {most:,} for these tanks, or their champions outgrow memory")

    def side_name(self, side: int) -> str:
        return f"{COLOURS[side]} team"

    def show(self, genome: Genome, side: int) -> str:
        return f"{TEAM} tanks of {self.genes} weights: {', '.join(f'{weight:g}' for weight in genome[:4])}, …"

    def span(self, side: int) -> float:
        return 2 * BOUND * self.genes

    def random_genome(self, side: int) -> Genome:
        return legal(np.random.uniform(-BOUND, BOUND, self.genes), BOUND, DECIMALS)

    def repair(self, individual: Individual) -> None:
        if len(individual) != self.genes:
            raise ValueError(f"a tank needs {self.genes} weights, and got {len(individual)}")
        individual[:] = legal(np.fromiter(individual, float, self.genes), BOUND, DECIMALS)

    def nudge(self, genome: Genome, side: int) -> Genome:
        return legal(jittered(genome), BOUND, DECIMALS)

    def fielded(self, population: Population) -> Mixture:
        """Neighbours form teams. Breeding leaves them in no order, apart from any elite."""
        return Mixture.of(np.resize(genomes(population), (-(-len(population) // TEAM), TEAM * self.genes)).tolist())

    def _each(self, first: Array, second: Array, luck: Array, seed: int) -> Games:
        """Each of `first` against all the rows of `second`. `luck` numbers the start of the game against each."""
        start = starts(self.rules, luck.max() + 1, seed).of(luck)
        return joined([play(self.rules, team, second, start) for team in first])

    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        repeats = self.matches_per_payoff
        games = self._each(first, second.repeat(repeats, axis=0), np.tile(np.arange(repeats), len(second)), seed)
        return games.winners.reshape(len(first), len(second), repeats).mean(axis=2)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """For the engine's evaluators: each tank's four clones play one game against each rival's."""
        assert second is not None
        games = self._each(first, second, np.arange(len(second)), seed)
        won = games.winners.reshape(len(first), -1)
        return (1 + won).sum(axis=1), (1 - won).sum(axis=0), int(games.outcomes[:, k.TICKS].sum())

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """Estimated from SAMPLE games each, all on the same luck. Colours make no difference, so `mine` play blue."""
        games = self._each(mine, theirs.genomes[theirs.spread(SAMPLE, seed)], np.arange(SAMPLE), seed)
        return games.winners.reshape(-1, SAMPLE).mean(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return SAMPLE

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        """A short search among teams of four clones, since every try costs SAMPLE games."""
        reply = search(self, side, theirs, seed, 4 * effort, 10)
        return reply._replace(genome=reply.genome * TEAM)

    def value(self) -> tuple[float, float]:
        return 0.0, 0.0

    def measure_every(self, size: int) -> int:
        return 5

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {name: Mixture.of([[driver]]) for name, driver in BUILT_IN.items()}

    def trial(self, team: Genome, rival: Genome | str, map: int | str = NEW, count: int = 200) -> Array:
        """A team's shares of wins, draws and losses against another or a built-in, on that map or on unseen ones."""
        rules, theirs = self.rules.on(map), [BUILT_IN[rival]] if isinstance(rival, str) else rival
        games = play(rules, np.array(team), np.array(theirs), starts(rules, count, TRIAL))
        return shares(games.winners)[:3].mean(axis=1)

    def verdict(self, chronicle: Chronicle, side: int) -> list[str]:
        first, last = chronicle.row(side), chronicle.row(side - 2)
        team, sentences = chronicle.champions[side - 2].strategy, []
        if chronicle.last.number:
            sentences.append(f"Mean fitness went from {first['mean']:.3g} to {last['mean']:.3g}.")
        if "closed" in last:
            games = sum(last[f"ended_{way}"] for way in k.ENDINGS)
            sentences.append(
                f"In the last generation {last['closed']:.0%} of its tanks came most of the way to the "
                f"{COLOURS[1 - side]} base, which fell in {last['bases_destroyed']:,} of {games:,} games."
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
