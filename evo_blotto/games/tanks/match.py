"""Setting up games for the kernel, and reading what happened in them."""

from typing import NamedTuple

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.referee import shares
from evo_blotto.games.network import networks, weight_count
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import terrain
from evo_blotto.games.tanks.rules import HEADINGS, HEALTH, LAST_MAP, NEW, TEAM, Rules
from evo_blotto.numerics.arrays import Array

#: A team of one gene stands for the built-in driver with that number.
BUILT_IN = {"idle": k.IDLE, "scripted": k.SCRIPTED}
#: The luck of `trial`, which is not the logbook's.
TRIAL = 2**63
#: The games played side by side.
BATCH = 8
#: The bodies that are tanks, and the bases, by side.
TANKS = np.arange(k.BODIES).reshape(2, -1)[:, :TEAM]
BASES = [TEAM, k.BODIES - 1]
PLACES = np.concatenate([terrain.HOME, -terrain.HOME])
#: Blue's turrets start at 75°, so with the enemy base out of sight, give or take this many headings.
FACING = 25
SWAY = 3
#: How far each of a team's tanks has to go.
WAY = np.linalg.norm(PLACES[:TEAM] - PLACES[-1], axis=1) - k.TOUCH


class Starts(NamedTuple):
    """All the luck in some games: each one's map seed, and where blue's turrets point. Red's point the opposite way."""

    maps: Array
    headings: Array

    def of(self, games: slice | Array) -> "Starts":
        return Starts(self.maps[games], self.headings[games])


class Games(NamedTuple):
    """Finished games, in the kernel's columns."""

    bodies: Array
    outcomes: Array
    #: film[game, frame, body], which is NaN after the end of a game.
    film: Array

    @property
    def winners(self) -> Array:
        return self.outcomes[:, k.WINNER]

    def tanks(self, column: int) -> Array:
        """That column by game, side and tank."""
        return self.bodies[:, TANKS, column]

    def progress(self, column: int = k.CLOSEST) -> Array:
        """The share of its way to the enemy base that each tank closed."""
        return np.maximum(0, 1 - self.tanks(column) / WAY)


def joined(parts: list[Games]) -> Games:
    return Games(*map(np.concatenate, zip(*parts)))


def genes(rules: Rules) -> int:
    """The weights of one tank: its movement net, and then its turret net."""
    return sum(map(weight_count, rules.layers))


def starts(rules: Rules, count: int, seed: int, training: bool = False) -> Starts:
    """New maps for training and for testing come from two ranges of seeds, both beyond those that a user can name."""
    rng = np.random.default_rng(seed)
    first = 2**41 if training else LAST_MAP + 1
    drawn = rng.integers(2**40, size=(count, 1 + TEAM))
    maps = first + drawn[:, 0] if rules.map == NEW else np.full(count, rules.map)
    return Starts(maps, FACING + drawn[:, 1:] % (2 * SWAY + 1) - SWAY)


def field(rules: Rules, blue: Array, red: Array, start: Starts) -> k.Field:
    """A game between each row of `blue` and that of `red`. A row is four tanks, one to be cloned, or a built-in."""
    count = len(blue)
    first, second = (int(team[0, 0]) if team.shape[1] == 1 else k.NETWORK for team in (blue, red))
    rocks = np.array([terrain.mountains(seed, rules.mountains) for seed in start.maps.tolist()])
    routes = (
        np.array([terrain.routes(each) for each in rocks])
        if k.SCRIPTED in (first, second)
        else np.zeros([0] * 4)
    )
    bodies = np.zeros((count, k.BODIES, k.COLUMNS))
    bodies[:, :, : k.HEADING] = PLACES
    bodies[:, :, k.HEALTH] = HEALTH
    bodies[:, :, k.TARGET] = -1
    bodies[:, TANKS, k.HEADING] = (
        np.stack([start.headings, start.headings + HEADINGS // 2], axis=1) % HEADINGS
    )
    bodies[:, TANKS, k.GAP] = bodies[:, TANKS, k.CLOSEST] = WAY
    width = TEAM * genes(rules)
    crews = [np.tile(team, width // team.shape[1]) for team in (blue, red) if team.shape[1] > 1]
    weights = np.hstack([np.zeros((count, 0)), *crews]).reshape(-1, genes(rules)).T
    movement, turret = (
        networks(layers, "clip", weights.shape[1], raw=True) for layers in rules.layers
    )
    movement.weights[:], turret.weights[:] = np.split(weights, [len(movement.weights)])
    outcomes = np.zeros((count, 3), np.int64)
    return k.Field(
        rules.ticks,
        float(rules.speed),
        (first, second),
        rocks,
        routes,
        bodies,
        outcomes,
        movement,
        turret,
    )


def finish(games: k.Field, every: int = 0, columns: int = k.HEADING) -> Games:
    """Play to the end. With `every`, that many columns are filmed at every so many ticks."""
    every, columns = every or games.ticks, columns if every else 0
    film = np.full(
        (len(games.bodies), 1 - -games.ticks // every, k.BODIES, columns), np.nan, np.float32
    )
    film[:, 0] = games.bodies[:, :, :columns]
    k.play_out(games, film, every)
    return Games(games.bodies, games.outcomes, film)


def play(
    rules: Rules, blue: Array, red: Array, start: Starts, every: int = 0, columns: int = k.HEADING
) -> Games:
    """A game for each start. Either side is a team for each game, or a single one for all."""
    blue, red = (
        np.broadcast_to(team, (len(start.maps), np.shape(team)[-1])) for team in (blue, red)
    )
    batches = [slice(first, first + BATCH) for first in range(0, len(blue), BATCH)]
    return joined(
        [
            finish(field(rules, blue[each], red[each], start.of(each)), every, columns)
            for each in batches
        ]
    )


def trial(rules: Rules, team: Genome, rival: Genome | str, count: int) -> Array:
    """A team's shares of wins, draws and losses against another team, or a built-in by name."""
    theirs = [BUILT_IN[rival]] if isinstance(rival, str) else rival
    games = play(rules, np.array(team), np.array(theirs), starts(rules, count, TRIAL))
    return shares(games.winners)[:3].mean(axis=1)
