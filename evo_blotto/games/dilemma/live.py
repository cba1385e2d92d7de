"""The simulation behind the live page: the one loop, with settings that change between turns."""

import dataclasses
from typing import Any

from evo_blotto.core.run_log import NOTHING
from evo_blotto.core.seeds import reseeded, seed_or_new
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.games.dilemma import assembly, pictures
from evo_blotto.games.dilemma.limits import GridLimits
from evo_blotto.games.dilemma.menu import LEARNER, MATCHER, MENU
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.settings import InputError, checked
from evo_blotto.views.live import Control, Scene, Watchable

#: A turn of more games would keep the page waiting for seconds.
MOST_LIVE_GAMES = 20_000_000
#: The chart keeps at most this many turns, evenly spaced.
MOST_POINTS = 600
CONTROLS = [
    Control("games", "Games per round"),
    Control("rounds", "Rounds per turn"),
    Control("matcher", "Matcher", tuple(MATCHER.options)),
    Control("learner", "Learner", tuple(LEARNER.options)),
    Control("radius", "Neighbourhood size (radius)"),
    Control("bias", "Bias toward neighbours", step=0.05),
]
SETTINGS = {setting.name: setting for setting in [*MENU.all_settings(), *Rules.declared()]}


class LiveGame(Watchable):
    title = "The prisoner's dilemma"
    controls = CONTROLS

    def __init__(self, rules: dict[str, Any], settings: dict[str, Any], seed: int | None) -> None:
        self.rules = Rules.of(rules)
        self.toolbox = assembly.toolbox(self.rules, **settings)
        self.given_seed = seed
        self.size = _checked_size(self.toolbox)
        self.keys = pictures.keys(self.rules.names)
        self.about = str(self.rules)

        chosen = self.rules.asdict() | self.toolbox.method.values
        self.self_play = chosen.get("self_play", False)
        self.mutation_rate = chosen["mutation_rate"]
        self.values = {
            control.name: chosen.get(control.name, SETTINGS[control.name].default)
            for control in CONTROLS
        }
        self.reset()

    def reset(self) -> None:
        self.seed = seed_or_new(self.given_seed)
        self.points: list[list[int]] = []
        self.stride = 1
        self.last = NOTHING
        self.step()

    def step(self) -> None:
        following = next(loop.generations(self.toolbox, self.size, self.seed, self.last))
        self.before = self.last
        self.last = following
        if len(self.points) >= MOST_POINTS and following.number % self.stride == 0:
            self.points = self.points[::2]
            self.stride *= 2
        if following.number % self.stride == 0:
            self.points.append(self._point())

    def adjust(self, values: dict[str, Any]) -> None:
        # A value is checked even while it has no effect, so that it is good when it gets one.
        values = {
            name: checked(name, values.get(name, old), SETTINGS[name].kind)
            for name, old in self.values.items()
        }
        if values == self.values:
            return
        without_effect = _without_effect(values)
        used = {name: value for name, value in values.items() if name not in without_effect}
        games = used.pop("games", None)
        rules = dataclasses.replace(self.rules, games=games, rounds=used.pop("rounds"))
        if values["matcher"] == "all-neighbors":
            used["self_play"] = self.self_play
        toolbox = assembly.toolbox(rules, mutation_rate=self.mutation_rate, **used)
        _checked_size(toolbox)

        # The loop has already played the next turn's games. They are played again, the new way.
        grid_before = self.before.populations[0] if self.before.populations else []
        with reseeded(self.seed, self.last.number, "again"):
            grid = toolbox.admit(self.last.populations[0].strategies, 0, grid_before)
            toolbox.evaluate(grid)
        self.toolbox = toolbox
        self.values = values
        self.last = self.last._replace(populations=[grid])

    def _point(self) -> list[int]:
        counts, _ = self.last.populations[0].census()
        return [self.last.number, *counts.tolist()]

    def scene(self) -> Scene:
        grid = self.last.populations[0]
        note = f"Seed {self.seed}."
        for played in self.before.populations:
            note += (
                f" In the games that led here, {played.cooperation:.0%} of moves cooperated, "
                f"for a mean payout of {played.payouts.mean():,.1f}."
            )
        points = list(self.points)
        if grid.turn % self.stride:
            points.append(self._point())
        squares = grid.strategies.reshape(grid.side, -1)
        return Scene(squares, points, note, self.values, sorted(_without_effect(self.values)))


def _without_effect(values: dict[str, Any]) -> set[str]:
    """The controls that the chosen matcher and learner don't read."""
    matcher = MATCHER.options[values["matcher"]]
    learner = LEARNER.options[values["learner"]]
    names = {"radius", "bias"}.difference(matcher.settings, learner.settings)
    if values["matcher"] == "all-neighbors":
        names.add("games")
    return names


def _checked_size(toolbox: Toolbox) -> int:
    limits = toolbox.game.limits
    assert isinstance(limits, GridLimits)
    size = limits.checked_size(None)
    games = limits.games_in_round(size) * limits.rules.rounds
    if games > MOST_LIVE_GAMES:
        raise InputError(
            f"that makes {games:,} games in a turn, "
            f"and the live page's limit is {MOST_LIVE_GAMES:,}"
        )
    return size
