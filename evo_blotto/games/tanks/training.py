"""This is the evaluation of tanks in teams, and what a run keeps of it."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evo_blotto.core.individual import Population, assign, genome_at, genomes, ranking, side_of
from evo_blotto.core.memory import Memory, State, count_played
from evo_blotto.core.run_log import Champion, Generation
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.populations import CentrePlace, record
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import BASES, Games, Starts, joined, play, starts
from evo_blotto.games.tanks.rules import HEALTH, TEAM, Rules
from evo_blotto.numerics.arrays import Array, blocks

#: A tank that closed this share of its way to the enemy base has come most of the way.
MOST = 0.75
#: The logbook's own columns: a share of tanks, counts of tanks, and then counts of games.
COLUMNS = (
    "closed",
    "mountain_hits",
    "met",
    "kills",
    "wins",
    "bases_destroyed",
    *(f"ended_{way}" for way in kernel.ENDINGS),
)
#: Paths are kept for these generations and the latest.
MILESTONES = (0, 1, 5, 25)
#: They come from at most this many games, in this many steps.
MOST_PATHS = 25
STEPS = 70


@dataclass
class Tallies(State):
    prefix = ""
    #: For each side, the generation's value for each of COLUMNS.
    tallies: Array


@dataclass
class Filming(State):
    prefix = ""
    #: The latest generation.
    filmed: int


@dataclass
class Paths(State):
    """This is where the tanks went in one generation. It is stored under that number."""

    prefix = ""
    paths: Array
    map: int


def team_games(
    toolbox: Toolbox,
    blue: Population,
    red: Population,
    deals: int = 1,
    distance: str = "closest",
    penalty: float = 0.9,
    siege: float = 0,
) -> None:
    """Deal each side into teams of four and play blue against red, `deals` times over.

    Fitness is a tank's mean. Where four doesn't divide the size, some tanks play twice to fill the
    last team.
    """
    groups = [genomes(blue), genomes(red)]
    size = len(blue)
    count = math.ceil(size / TEAM)
    earned = np.zeros((2, size))
    seated = np.zeros((2, size))
    tallies = np.zeros((2, len(COLUMNS)))
    for deal in range(deals):
        seats = [np.resize(np.random.permutation(size), count * TEAM) for _ in groups]
        teams = [group[order].reshape(count, -1) for group, order in zip(groups, seats)]
        games = _play_deal(toolbox, teams, filmed=deal == 0)
        scores = fitness(games, distance, penalty, siege)
        for side, order in enumerate(seats):
            earned[side] += np.bincount(order, scores[:, side].ravel())
            seated[side] += np.bincount(order)
            tallies[side] += tally(games, side)
    for population, scores in zip((blue, red), earned / seated):
        assign(population, scores.round(6))
    tallies[:, 0] /= deals  # The only share among counts.
    Tallies(tallies).store(toolbox.memory)


def fitness(games: Games, distance: str, penalty: float, siege: float) -> Array:
    """Pay each tank 100 for closing the whole way, and `siege` for a base's whole health."""
    progress = games.progress(kernel.CLOSEST if distance == "closest" else kernel.GAP)
    shelled = np.minimum(1, games.tanks(kernel.SHELLED) / HEALTH)
    return (100 * progress + siege * shelled) * (1 - penalty * games.tanks(kernel.BUMPED))


def tally(games: Games, side: int) -> list[Any]:
    """Return a value for each of COLUMNS."""
    enemy = 1 - side
    closed = np.mean(games.progress()[:, side] >= MOST)
    mountain_hits = games.tanks(kernel.BUMPED)[:, side].sum()
    met = games.tanks(kernel.MET)[:, enemy].sum()
    kills = np.sum(games.tanks(kernel.HEALTH)[:, enemy] == 0)
    our_win = 1 if side == 0 else -1
    wins = np.sum(games.winners == our_win)
    bases_destroyed = np.sum(games.bodies[:, BASES[enemy], kernel.HEALTH] == 0)
    endings = np.bincount(games.outcomes[:, kernel.ENDING], minlength=len(kernel.ENDINGS))
    return [closed, mountain_hits, met, kills, wins, bases_destroyed, *endings]


def _play_deal(toolbox: Toolbox, teams: list[Array], filmed: bool) -> Games:
    rules = rules_of(toolbox, Rules)
    count = len(teams[0])
    start = starts(rules, count, draw_seed(), training=True)
    start.maps[:] = start.maps[0]  # Tanks are ranked against each other, so they get the same map.
    every = math.ceil(rules.ticks / STEPS) if filmed else 0
    per_task = math.ceil(toolbox.game.payoffs.block / TEAM)
    games = play_on_workers(toolbox, rules, teams, start, per_task, every)
    if filmed:
        _keep_paths(toolbox.memory, games.film[:MOST_PATHS].astype(np.float16), int(start.maps[0]))
    return games


def play_on_workers(
    toolbox: Toolbox, rules: Rules, teams: list[Array], start: Starts, per_task: int, every: int = 0
) -> Games:
    """Play each row of blue's teams against that of red's, and count the ticks."""
    blue, red = teams
    tasks = [(blue[cut], red[cut], start.of(cut)) for cut in blocks(len(blue), per_task)]
    games = joined(toolbox.map(partial(_play_task, rules, every), tasks))
    count_played(toolbox.memory, games.ticks)
    return games


def _play_task(rules: Rules, every: int, task: tuple[Array, Array, Starts]) -> Games:
    return play(rules, *task, every)


def _keep_paths(memory: Memory, paths: Array, map: int) -> None:
    before = Filming.load(memory) or Filming(-1)
    if before.filmed not in MILESTONES:
        Paths.forget(memory, before.filmed)
    Paths(paths, map).store(memory, before.filmed + 1)
    Filming(before.filmed + 1).store(memory)


def kept_paths(last: Generation) -> dict[int, Paths]:
    """Return the paths that a run still has, by generation."""
    kept = {}
    for number in sorted({*MILESTONES, last.number}):
        paths = Paths.load(last.memory, number)
        if paths:
            kept[number] = paths
    return kept


def record_team(toolbox: Toolbox, population: Population) -> tuple[dict[str, Any], Champion]:
    """Return the usual row with the generation's tallies.

    The champion is the four fittest tanks under the first one's id, or four clones of a centre.
    """
    row, best = record(toolbox, population)
    kept = Tallies.load(toolbox.memory)
    if kept:  # Other evaluations leave none.
        closed, *counts = kept.tallies[side_of(population)].tolist()
        values = [round(closed, 6), *map(int, counts)]
        row.update(zip(COLUMNS, values, strict=True))
    centre = CentrePlace.load(toolbox.memory, side_of(population))
    places = [centre.place] if centre else ranking(population)[:TEAM]
    weights: list[float] = []
    for seat in range(TEAM):  # With fewer than four tanks, some take several seats.
        weights += genome_at(population, places[seat % len(places)])
    return row, best._replace(strategy=weights)
