"""Single games, for `play`. The first side is blue."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evo_blotto.core import referee
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import Player, Story, shares
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks.match import BASES, BUILT_IN, TANKS, genes, play, starts
from evo_blotto.games.tanks.replay import filmed, replay, standing
from evo_blotto.games.tanks.rules import (
    BOUND,
    COLOURS,
    HEALTH,
    INPUTS,
    MOST_HIDDEN,
    TEAM,
    USUAL_MAP,
    Rules,
)
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


def hidden_in(player: Player, sizes: list[int]) -> int:
    """The hidden neurons of a player's networks, which its number of weights tells. The first size is the usual one."""
    assert player.mixture
    teams = player.mixture.genomes
    label = player.label[:60]
    if teams.ndim != 2 or teams.dtype.kind not in "iuf" or not (abs(teams) <= BOUND).all():
        raise InputError(f"{label} must be a list of weights, each a number within ±{BOUND:g}")
    for hidden in sizes:
        if teams.shape[1] / genes(Rules(hidden=hidden)) in (1, TEAM):
            return hidden
    needed = genes(Rules(hidden=sizes[0]))
    raise InputError(
        f"{label} has {teams.shape[1]:,} weights. With {sizes[0]} hidden neurons a tank needs {needed:,}, "
        f"and a team {TEAM * needed:,}"
    )


def widened(teams: Array, hidden: int, wanted: int) -> Array:
    """The same networks with silent neurons added, so that teams of different shapes can meet."""
    tanks = teams.reshape(-1, genes(Rules(hidden=hidden)))
    parts = []
    first = (INPUTS + 1) * hidden
    for net in np.split(tanks, [first + hidden + 1], axis=1):
        outputs = np.insert(
            net[:, first:].reshape(len(tanks), -1, hidden + 1),
            [hidden] * (wanted - hidden),
            0,
            axis=2,
        )
        parts += [net[:, :first], np.zeros((len(tanks), (INPUTS + 1) * (wanted - hidden)))]
        parts.append(outputs.reshape(len(tanks), -1))
    return np.hstack(parts).reshape(len(teams), -1)


def events(frames: Array) -> Iterator[tuple[int, str]]:
    """Each turn of events, and its tick."""
    for side, colour in enumerate(COLOURS):
        for number, body in enumerate(TANKS[side], 1):
            name = f"{colour} {number}"
            tank = frames[:, body]
            firsts = {
                f"{name} hits a mountain": tank[:, k.BUMPED] > 0,
                f"{name} opens fire on the {COLOURS[1 - side]} base": tank[:, k.SHELLED] > 0,
                f"{name} is destroyed": tank[:, k.HEALTH] == 0,
            }
            yield from ((int(when.argmax()), event) for event, when in firsts.items() if when.any())
        for left, event in ((HEALTH / 2, "is down to half"), (0, "falls")):
            if (when := frames[:, BASES[side], k.HEALTH] <= left).any():
                yield int(when.argmax()), f"the {colour} base {event}"


class Referee(referee.Referee):
    rules: Rules
    names = tuple(BUILT_IN)
    implied = ("hidden",)

    @staticmethod
    def literal(text: str) -> Mixture:
        return referee.json_strategy(text, "a JSON list of weights")

    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        given = Rules.of(
            {"map": USUAL_MAP} | {name: value for name, value in rules.items() if value is not None}
        )
        sizes = [given.hidden, *(() if "hidden" in rules else range(1, MOST_HIDDEN + 1))]
        self.hidden = [hidden_in(player, sizes) if player.mixture else 0 for player in players]
        self.rules = Rules.of(given.asdict() | {"hidden": max(1, *self.hidden)})
        self.players = [player.or_built_in(BUILT_IN) for player in players]

    def describe(self) -> str:
        return f"{self.rules} The first side is blue."

    def _alike(self, *teams: Array) -> list[Array]:
        return [
            widened(team, size, self.rules.hidden) if 0 < size < self.rules.hidden else team
            for team, size in zip(teams, self.hidden)
        ]

    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        blue, red = self._alike(first, second)
        return shares(play(self.rules, blue, red, starts(self.rules, len(first), seed)).winners)

    def tell(self, first: Array, second: Array, seed: int) -> Story:
        blue, red = self._alike(first[None], second[None])
        film = filmed(self.rules, blue, red, seed)
        rows = [
            [
                str(tick),
                event,
                *(
                    f"{a} : {b}"
                    for a, b in zip(*(standing(film.frames[tick], side) for side in (0, 1)))
                ),
            ]
            for tick, event in [
                (0, "the game starts"),
                *sorted(events(film.frames), key=lambda pair: pair[0]),
            ]
        ]
        names = tuple(
            f"{player.label[-24:]} ({colour})" for player, colour in zip(self.players, COLOURS)
        )
        return Story(
            ["tick", "event", "tanks", "bases"],
            rows,
            film.result(),
            shares(film.winner),
            replay(film, names),
        )
