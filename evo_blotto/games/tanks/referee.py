"""The referee plays single games, for `play` and `tournament`. The first side is blue."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evo_blotto.core.notation import Notation, Player
from evo_blotto.core.referee import Batch, BuiltInReferee, Story, shares
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.game import Tanks
from evo_blotto.games.tanks.match import BASES, BUILT_IN, TANKS, genes
from evo_blotto.games.tanks.replay import record_game, replay, standing
from evo_blotto.games.tanks.rules import (
    BOUND,
    COLOURS,
    HEALTH,
    MOST_HIDDEN,
    TEAM,
    USUAL_MAP,
    Rules,
)
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class TanksNotation(Notation):
    def individuals(self, strategy: Array, genes: int) -> list[Array]:
        is_a_team = len(strategy) == TEAM * genes
        return np.split(strategy, TEAM) if is_a_team else [strategy]


NOTATION = TanksNotation(BUILT_IN)


def shape_of(player: Player, sizes: list[int], bearings: bool | None) -> Rules:
    """Return rules with the shape of a player's networks, which its number of weights tells.

    The first of the possible hidden `sizes` is the usual one.
    """
    if player.rules:
        bearings = player.rules.get("bearings")
    assert player.mixture
    teams = player.mixture.genomes
    label = player.label[:60]
    if teams.ndim != 2 or teams.dtype.kind not in "iuf" or not (abs(teams) <= BOUND).all():
        raise InputError(f"{label} must be a list of weights, each a number within ±{BOUND:g}")
    for hidden in sizes:
        shape = Rules(hidden=hidden, bearings=bearings)
        if teams.shape[1] in (genes(shape), TEAM * genes(shape)):
            return shape
    needed = genes(Rules(hidden=sizes[0], bearings=bearings))
    raise InputError(
        f"{label} has {teams.shape[1]:,} weights. "
        f"With {sizes[0]} hidden neurons a tank needs {needed:,}, and a team {TEAM * needed:,}"
    )


def widened(teams: Array, shape: Rules, wanted: Rules) -> Array:
    """Pad the networks with silent inputs and neurons, so that teams of any shapes can meet."""
    tanks = teams.reshape(-1, genes(shape))
    hidden = shape.hidden
    added = wanted.hidden - hidden
    hidden_weights = (shape.inputs + 1) * hidden
    movement_weights = hidden_weights + hidden + 1
    silent_neurons = np.zeros((len(tanks), (wanted.inputs + 1) * added))
    parts = []
    for net in (tanks[:, :movement_weights], tanks[:, movement_weights:]):
        neurons = net[:, :hidden_weights].reshape(len(tanks), hidden, -1)
        outputs = net[:, hidden_weights:].reshape(len(tanks), -1, hidden + 1)
        # Each gets a weight of 0 for whatever is new before it, just before its bias.
        neurons = np.insert(neurons, [shape.inputs] * (wanted.inputs - shape.inputs), 0, axis=2)
        outputs = np.insert(outputs, [hidden] * added, 0, axis=2)
        parts += [neurons.reshape(len(tanks), -1), silent_neurons, outputs.reshape(len(tanks), -1)]
    return np.hstack(parts).reshape(len(teams), -1)


def events(frames: Array) -> Iterator[tuple[int, str]]:
    """Yield the tick and the description of each event."""
    for side, colour in enumerate(COLOURS):
        enemy = COLOURS[1 - side]
        # For each event, whether it has happened by each tick.
        happened = {}
        for number, body in enumerate(TANKS[side], 1):
            name = f"{colour} {number}"
            tank = frames[:, body]
            happened[f"{name} hits a mountain"] = tank[:, kernel.BUMPED] > 0
            happened[f"{name} opens fire on the {enemy} base"] = tank[:, kernel.SHELLED] > 0
            happened[f"{name} is destroyed"] = tank[:, kernel.HEALTH] == 0
        base_health = frames[:, BASES[side], kernel.HEALTH]
        happened[f"the {colour} base is down to half"] = base_health <= HEALTH / 2
        happened[f"the {colour} base falls"] = base_health <= 0
        for event, by_tick in happened.items():
            if by_tick.any():
                yield int(by_tick.argmax()), event


def _rows(frames: Array) -> list[list[str]]:
    """Return the events in order, each with both sides' tanks and their bases' health."""
    in_order = sorted(events(frames), key=lambda event: event[0])
    rows = []
    for tick, event in [(0, "the game starts"), *in_order]:
        blue_tanks, blue_base = standing(frames[tick], 0)
        red_tanks, red_base = standing(frames[tick], 1)
        rows.append([str(tick), event, f"{blue_tanks} : {red_tanks}", f"{blue_base} : {red_base}"])
    return rows


class Referee(BuiltInReferee):
    rules: Rules
    implied = ("hidden", "bearings")
    personal = implied
    usual_matches = 200

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        chosen = {name: value for name, value in rules.items() if value is not None}
        given = Rules.of({"map": USUAL_MAP} | chosen)
        sizes = [given.hidden]
        if "hidden" not in rules:
            sizes += range(1, MOST_HIDDEN + 1)
        self.shapes = [
            shape_of(player, sizes, given.bearings) if player.mixture else None
            for player in players
        ]
        shapes = [shape for shape in self.shapes if shape]
        hidden = max((shape.hidden for shape in shapes), default=1)
        bearings = any(shape.bearings for shape in shapes)
        game = Tanks(replace(given, hidden=hidden, bearings=bearings))
        self.seat(game, [player.or_built_in(BUILT_IN) for player in players])

    def describe(self) -> str:
        return f"{self.rules} The first side is blue."

    def _widened(self, *teams: Array) -> list[Array]:
        return [
            widened(team, shape, self.rules) if shape else team
            for team, shape in zip(teams, self.shapes)
        ]

    def outcomes(self, batch: Batch) -> Array:
        return self.game.outcomes(self._widened(*batch.groups), batch.lineups, batch.seed)

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        blue, red = self._widened(first[None], second[None])
        film = record_game(self.rules, blue, red, seed)
        names = tuple(
            f"{player.label[-24:]} ({colour})" for player, colour in zip(self.players, COLOURS)
        )
        columns = ["tick", "event", "tanks", "bases"]
        rows = _rows(film.frames)
        return Story(columns, rows, film.result(), shares(film.winner), replay(film, names))
