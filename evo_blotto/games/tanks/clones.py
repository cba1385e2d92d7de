"""In these evaluations a tank's four clones are a team, which is paid for fighting.

Colours make no difference, so the population that is scored always plays as blue.
"""

from dataclasses import replace

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import note_trained_on
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import BASES, Games, starts
from evo_blotto.games.tanks.rules import HEALTH, INPUTS, TEAM, Rules
from evo_blotto.games.tanks.training import play_on_workers
from evo_blotto.numerics.arrays import Array

GAMES_IN_A_TASK = 16
#: Self-play's games stop at this share of the tick limit. Most are decided by then.
SHARE_OF_TICKS = 0.65
#: The rival sees enemy tanks in one of this many games.
SIGHTED_EVERY = 4
#: A generation's games share this many maps, since making one takes a while.
MAPS = 12


def sparring(toolbox: Toolbox, *populations: Population, games: int = 1) -> None:
    """A tank's four clones play `scripted`, on the same maps as all others of the generation.

    A game is worth 2, 1 or 0 points, and up to 4 more for damaging and destroying its tanks.
    Nobody outraces a team that knows the map, so they must learn to stop it.
    """
    rules = rules_of(toolbox, Rules)
    for population in populations:
        tanks = genomes(population).repeat(games, axis=0)
        start = starts(rules, games, draw_seed(), training=True)
        each_in_turn = start.of(np.tile(np.arange(games), len(population)))
        scripted = np.full((len(tanks), 1), kernel.SCRIPTED)
        played = play_on_workers(toolbox, rules, [tanks, scripted], each_in_turn, GAMES_IN_A_TASK)
        points = 1 + played.winners + 4 * _losses(played, 1)
        assign(population, points.reshape(-1, games).mean(axis=1).round(6))
    note_trained_on(toolbox.memory, "scripted")


def self_play(toolbox: Toolbox, *populations: Population) -> None:
    """Each mirrored sample plays the other colour's centre, from the same start as its twin.

    Two teams that both fight never learn to stop one that only races. So in most games the rival
    is blind to enemy tanks, and drives straight for the base.
    """
    rules = rules_of(toolbox, Rules)
    rules = replace(rules, ticks=max(1, round(SHARE_OF_TICKS * rules.ticks)))
    for population, rivals in zip(populations, populations[::-1]):
        pairs = len(population) // 2
        pair = np.arange(len(population)) % pairs
        start = starts(rules, pairs, draw_seed(), training=True)
        start.maps[:] = np.resize(start.maps[:MAPS], pairs)
        centre = genomes(rivals)[-1]
        is_sighted = np.random.randint(SIGHTED_EVERY, size=pairs) == 0
        opponents = np.where(is_sighted[pair, None], centre, _blinded(centre, rules))
        teams = [genomes(population), opponents]
        played = play_on_workers(toolbox, rules, teams, start.of(pair), GAMES_IN_A_TASK)
        assign(population, _shaped_reward(played).round(6))


def _shaped_reward(games: Games) -> Array:
    base_damage = 1 - games.bodies[:, BASES, kernel.HEALTH] / HEALTH
    siege = base_damage[:, 1] - base_damage[:, 0]
    fight = 3 * _losses(games, 1) - _losses(games, 0) / 2
    return games.winners + siege + fight + games.progress()[:, 0].mean(axis=1)


def _losses(games: Games, side: int) -> Array:
    """Return a share, half of which is for that side's lost health, and half for its lost tanks."""
    health = games.tanks(kernel.HEALTH)[:, side]
    return (1 - health.mean(axis=1) / HEALTH + (health == 0).mean(axis=1)) / 2


def _blinded(tank: Array, rules: Rules) -> Array:
    """Return a copy in which the inputs that sense enemy tanks have no weight."""
    senses = [*range(INPUTS - 1 - TEAM, INPUTS - 1), *([INPUTS] if rules.bearings else [])]
    blinded = tank.copy()
    for net in np.split(blinded, [rules.networks[0].size]):
        neurons = net[: rules.hidden * (rules.inputs + 1)].reshape(rules.hidden, -1)
        neurons[:, senses] = 0
    return blinded
