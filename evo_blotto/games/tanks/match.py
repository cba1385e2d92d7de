"""Games are set up here for the kernel, and what happened in them is read."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Genome
from evo_blotto.core.referee import shares
from evo_blotto.games.tanks import kernel, terrain
from evo_blotto.games.tanks.rules import HEADINGS, HEALTH, LAST_MAP, NEW, TEAM, Rules
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.numerics.network_lanes import Networks, networks

#: A team of one gene stands for the built-in driver with that number.
BUILT_IN = {"idle": kernel.IDLE, "scripted": kernel.SCRIPTED, "flanking": kernel.FLANKING}
#: The seed of `trial`, which is not the logbook's.
TRIAL = 2**63
#: The games played side by side.
BATCH = 8
#: The bodies that are tanks, and the bases, by side.
TANKS = np.arange(kernel.BODIES).reshape(2, -1)[:, :TEAM]
BASES = [TEAM, kernel.BODIES - 1]
PLACES = np.concatenate([terrain.HOME, -terrain.HOME])
#: Blue's turrets start at 75°, with the enemy base out of sight, give or take this many headings.
FACING = 25
JITTER = 3
#: How far each of a team's tanks has to go.
START_GAP = np.linalg.norm(PLACES[:TEAM] - PLACES[-1], axis=1) - kernel.TOUCH


class Starts(NamedTuple):
    """All that is random in a game is its map's seed, and where blue's turrets point.

    Red's point the opposite way.
    """

    maps: Array
    headings: Array

    def of(self, games: slice | Array) -> "Starts":
        return Starts(self.maps[games], self.headings[games])


class Games(NamedTuple):
    """These are finished games, in the kernel's columns."""

    bodies: Array
    outcomes: Array
    #: film[game, frame, body], which is NaN after the end of a game.
    film: Array

    @property
    def winners(self) -> Array:
        return self.outcomes[:, kernel.WINNER]

    @property
    def ticks(self) -> int:
        return int(self.outcomes[:, kernel.TICKS].sum())

    def tanks(self, column: int) -> Array:
        """Return that column by game, side and tank."""
        return self.bodies[:, TANKS, column]

    def progress(self, column: int = kernel.CLOSEST) -> Array:
        """Return the share of its way to the enemy base that each tank closed."""
        return np.maximum(0, 1 - self.tanks(column) / START_GAP)


def joined(parts: Iterable[Games]) -> Games:
    return Games(*(np.concatenate(arrays) for arrays in zip(*parts)))


def genes(rules: Rules) -> int:
    """Count the weights of one tank: its movement net, and then its turret net."""
    return sum(network.size for network in rules.networks)


def starts(rules: Rules, count: int, seed: int, training: bool = False) -> Starts:
    """New maps for training and for testing have a range of seeds each, beyond a user's."""
    rng = np.random.default_rng(seed)
    first = 2**41 if training else LAST_MAP + 1
    drawn = rng.integers(2**40, size=(count, 1 + TEAM))
    maps = first + drawn[:, 0] if rules.map == NEW else np.full(count, rules.map)
    jitters = drawn[:, 1:] % (2 * JITTER + 1) - JITTER
    return Starts(maps, FACING + jitters)


def field(rules: Rules, blue: Array, red: Array, start: Starts) -> kernel.Field:
    """Set up a game between each row of `blue` and that of `red`.

    A row is four tanks, one to be cloned, or a built-in.
    """
    drivers = (_driver(blue), _driver(red))
    rocks = np.array([terrain.mountains(seed, rules.mountains) for seed in start.maps.tolist()])
    routes = np.zeros((len(rocks), 2, TEAM, terrain.STOPS, 2))
    for side, driver in enumerate(drivers):
        if driver == kernel.SCRIPTED:
            routes[:, side] = [_routes(seed, rules.mountains) for seed in start.maps.tolist()]
        elif driver == kernel.FLANKING:
            routes[:, side] = terrain.routes(terrain.WHOLE_MIDDLE)
    movement, turret = _networks(rules, blue, red)
    return kernel.Field(
        ticks=rules.ticks,
        speed=float(rules.speed),
        drivers=drivers,
        rocks=rocks,
        routes=routes,
        bodies=_bodies(len(blue), start.headings),
        outcomes=np.zeros((len(blue), 3), np.int64),
        movement=movement,
        turret=turret,
    )


@lru_cache(256)
def _routes(map: int, mountains: int) -> Array:
    return terrain.routes(terrain.mountains(map, mountains))


def _driver(teams: Array) -> int:
    return int(teams[0, 0]) if teams.shape[1] == 1 else kernel.NETWORK


def _bodies(games: int, blue_headings: Array) -> Array:
    """Return every tank and base at the start of each game."""
    bodies = np.zeros((games, kernel.BODIES, kernel.COLUMNS))
    bodies[:, :, [kernel.X, kernel.Y]] = PLACES
    bodies[:, :, kernel.HEALTH] = HEALTH
    bodies[:, :, kernel.TARGET] = -1
    red_headings = blue_headings + HEADINGS // 2
    bodies[:, TANKS, kernel.HEADING] = np.stack([blue_headings, red_headings], axis=1) % HEADINGS
    bodies[:, TANKS, kernel.GAP] = START_GAP
    bodies[:, TANKS, kernel.CLOSEST] = START_GAP
    return bodies


def _networks(rules: Rules, blue: Array, red: Array) -> tuple[Networks, Networks]:
    """Return the movement nets and the turret nets, with a lane for each tank that they drive."""
    team_genes = TEAM * genes(rules)
    by_game = np.zeros((len(blue), 0))
    for teams in (blue, red):
        if teams.shape[1] > 1:
            clones = team_genes // teams.shape[1]
            by_game = np.hstack([by_game, np.tile(teams, clones)])
    by_tank = by_game.reshape(-1, genes(rules))

    movement, turret = (networks(network, len(by_tank)) for network in rules.networks)
    split = len(movement.weights)
    movement.weights[:] = by_tank[:, :split].T
    turret.weights[:] = by_tank[:, split:].T
    return movement, turret


def finish(games: kernel.Field, every: int = 0, columns: int = kernel.HEADING) -> Games:
    """Play to the end. With `every`, that many columns are filmed at every so many ticks."""
    if not every:
        every = games.ticks
        columns = 0
    frames = 1 + math.ceil(games.ticks / every)
    film = np.full((len(games.bodies), frames, kernel.BODIES, columns), np.nan, np.float32)
    film[:, 0] = games.bodies[:, :, :columns]
    kernel.play_out(games, film, every)
    return Games(games.bodies, games.outcomes, film)


def play(
    rules: Rules,
    blue: Array,
    red: Array,
    start: Starts,
    every: int = 0,
    columns: int = kernel.HEADING,
    pairs: Pairs | None = None,
) -> Games:
    """Play a game for each start, between the rows of `blue` and `red` that `pairs` lists.

    Without `pairs`, either side is a team for each game, or a single one for all.
    """
    blue, red = np.atleast_2d(blue, red)
    count = len(start.maps)
    if pairs is None:
        pairs = np.array([np.broadcast_to(np.arange(len(teams)), count) for teams in (blue, red)])

    def play_batch(first: int) -> Games:
        batch = slice(first, first + BATCH)
        games = field(rules, blue[pairs[0, batch]], red[pairs[1, batch]], start.of(batch))
        return finish(games, every, columns)

    return joined(parallel.on_this_machine(play_batch, list(range(0, count, BATCH))))


def trial(rules: Rules, team: Genome, rival: Genome | str, count: int) -> Array:
    """Return a team's shares of wins, draws and losses against a team, or a built-in by name."""
    theirs = [BUILT_IN[rival]] if isinstance(rival, str) else rival
    games = play(rules, np.array(team), np.array(theirs), starts(rules, count, TRIAL))
    return shares(games.winners)[:3].mean(axis=1)
