"""Training against the scripted team."""

from functools import partial

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import count_played, note_trained_on
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import Games, Starts, joined, play, starts
from evo_blotto.games.tanks.rules import HEALTH, Rules
from evo_blotto.numerics.arrays import Array, blocks


def sparring(toolbox: Toolbox, *populations: Population, games: int = 1) -> None:
    """A tank's four clones play `scripted`, on the same maps as all others of the generation.

    A game is worth 2, 1 or 0 points, and up to 4 more for damaging and destroying its tanks.
    Nobody outraces a team that knows the map, so they must learn to stop it.
    """
    rules = rules_of(toolbox, Rules)
    for population in populations:  # Colours make no difference, so both play as blue.
        start = starts(rules, games, draw_seed(), training=True)
        tanks = genomes(population)
        tasks = [tanks[rows] for rows in blocks(len(tanks), 16)]
        played = joined(list(toolbox.map(partial(_play_scripted, rules, start), tasks)))
        count_played(toolbox.memory, int(played.outcomes[:, kernel.TICKS].sum()))
        enemies = played.tanks(kernel.HEALTH)[:, 1]
        damage = 1 - enemies.mean(axis=1) / HEALTH
        kills = (enemies == 0).mean(axis=1)
        points = 1 + played.winners + 2 * damage + 2 * kills
        assign(population, points.reshape(len(tanks), games).mean(axis=1).round(6))
    note_trained_on(toolbox.memory, "scripted")


def _play_scripted(rules: Rules, start: Starts, tanks: Array) -> Games:
    games = len(start.maps)
    each_in_turn = start.of(np.tile(np.arange(games), len(tanks)))
    return play(rules, tanks.repeat(games, axis=0), np.array([kernel.SCRIPTED]), each_in_turn)
