"""The simulation behind the live page: the one loop, a turn at a time, under settings that may change between turns."""

import dataclasses
from typing import Any

from deap.base import Toolbox

from evo_blotto.engine import loop, show
from evo_blotto.engine.chance import reseeded, seed_or_new
from evo_blotto.engine.show import Control, Scene
from evo_blotto.games.dilemma import game, pictures
from evo_blotto.games.dilemma.method import LEARNERS, MATCHERS, Method
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.settings import InputError, checked

#: A turn of more games would keep the page waiting for seconds.
MOST_GAMES = 20_000_000
#: The chart keeps at most this many turns, evenly spaced.
MOST_POINTS = 600
CONTROLS = [
    Control("games", "Games per round"),
    Control("rounds", "Rounds per turn"),
    Control("matcher", "Matcher", MATCHERS),
    Control("learner", "Learner", LEARNERS),
    Control("radius", "Neighbourhood size (radius)"),
    Control("bias", "Bias toward neighbours", step=0.05),
]


class Show(show.Show):
    title, controls = "The prisoner's dilemma", CONTROLS

    def __init__(self, rules: dict[str, Any], method: dict[str, Any], seed: int | None) -> None:
        self.toolbox, self.given_seed = game.toolbox(Rules.of(rules), **method), seed
        self.rules, self.self_play = self.toolbox.game.rules, self.toolbox.method.self_play
        self.values = self.rules.pick("games", "rounds") | self.toolbox.method.pick(
            *(each.name for each in CONTROLS[2:])
        )
        self.size, self.keys, self.about = _size(self.toolbox), pictures.keys(self.rules.names), str(self.rules)
        self.reset()

    def reset(self) -> None:
        self.seed = seed_or_new(self.given_seed)
        self.points: list[list[int]] = []
        self.stride, self.last = 1, loop.NOTHING
        self.step()

    def step(self) -> None:
        following = next(loop.generations(self.toolbox, self.size, self.seed, self.last))
        self.before, self.last = self.last, following
        if len(self.points) >= MOST_POINTS and not following.number % self.stride:
            self.points, self.stride = self.points[::2], 2 * self.stride
        if not following.number % self.stride:
            self.points.append(self._point())

    def adjust(self, values: dict[str, Any]) -> None:
        values = {name: _read(name, values.get(name, old)) for name, old in self.values.items()}
        if values == self.values:
            return
        idle = _idle(values)
        used = {name: value for name, value in values.items() if name not in idle}
        rules = dataclasses.replace(self.rules, games=used.pop("games", None), rounds=used.pop("rounds"))
        used["self_play"] = self.self_play if values["matcher"] == "all-neighbors" else None
        toolbox = game.toolbox(rules, **used, **self.toolbox.method.pick("mutation_rate"))
        _size(toolbox)
        # The loop has already played the next turn's games. They are played again, under the new settings.
        with reseeded(self.seed, self.last.number, "again"):
            grid = toolbox.enlist(self.last.populations[0].strategies, 0, (self.before.populations or [[]])[0])
            toolbox.evaluate(grid)
        self.toolbox, self.values, self.last = toolbox, values, self.last._replace(populations=[grid])

    def _point(self) -> list[int]:
        return [self.last.number, *self.last.populations[0].census()[0].tolist()]

    def scene(self) -> Scene:
        grid, note = self.last.populations[0], f"Seed {self.seed}."
        for played in self.before.populations:
            note += f" In the games that led here, {played.cooperation:.0%} of moves cooperated, for a mean payout of "
            note += f"{played.payouts.mean():,.1f}."
        points = self.points + ([self._point()] if grid.turn % self.stride else [])
        return Scene(grid.strategies.reshape(grid.side, -1), points, note, self.values, sorted(_idle(self.values)))


def _read(name: str, value: Any) -> Any:
    """Checked even while it has no effect, so that it is good when it comes to have one."""
    kind = next(kind for each in (Rules, Method) for known, _, _, kind in each.declared() if known == name)
    return checked(name, value, kind)


def _idle(values: dict[str, Any]) -> set[str]:
    idle = Method(matcher=values["matcher"], learner=values["learner"]).idle() & values.keys()
    return idle | ({"games"} if values["matcher"] == "all-neighbors" else set())


def _size(toolbox: Toolbox) -> int:
    size = toolbox.game.sized(None)
    if (games := toolbox.game.games_in_round(size) * toolbox.game.rules.rounds) > MOST_GAMES:
        raise InputError(f"that makes {games:,} games in a turn, and the live page's limit is {MOST_GAMES:,}")
    return size
