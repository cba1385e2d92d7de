"""The live page runs the engine's loop, with settings that change between turns."""

from typing import Any

import numpy as np

from evo_blotto.core.seeds import seed_or_new
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games.dilemma import game, pictures
from evo_blotto.games.dilemma.grid import timeline
from evo_blotto.games.dilemma.history import Archive, History, Schedule
from evo_blotto.games.dilemma.limits import GridLimits, check_count
from evo_blotto.games.dilemma.menu import LEARNER, MATCHER
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.settings import InputError, checked, choice, refuse_unknown, whole
from evo_blotto.views.blocks import Film
from evo_blotto.views.live import Control, ControlError, Recipe, Scene, Watchable, plain_number
from evo_blotto.wording import percent

#: A turn of more games would keep the page waiting for seconds.
MOST_LIVE_GAMES = 20_000_000
WIDEST_BRUSH = 25
CONTROLS = {
    "Payoffs": [
        Control("reward", "Reward: both cooperate", step=0.1),
        Control("sucker", "Sucker: cooperates alone", step=0.1),
        Control("temptation", "Temptation: defects alone", step=0.1),
        Control("punishment", "Punishment: both defect", step=0.1),
    ],
    "Playing": [
        Control("matcher", "Matcher", tuple(MATCHER.options)),
        Control("noise", "Noise", step=0.01),
        Control("games", "Games per round"),
        Control("rounds", "Rounds per turn"),
        Control("radius", "Neighbourhood size"),
        Control("bias", "Bias to neighbours", step=0.05),
        Control("self_play", "Self-play", is_flag=True),
    ],
    "Learning": [
        Control("learner", "Learner", tuple(LEARNER.options)),
        Control("mutation_rate", "Mutation rate", step=0.01),
        Control("updates", "Updates per turn"),
        Control("intensity", "Intensity (Moran's w)", step=0.1),
        Control("beta", "Beta (Fermi's β)", step=0.1),
    ],
}


class LiveGame(Watchable):
    controls = CONTROLS

    def __init__(self, rules: dict[str, Any], settings: dict[str, Any], seed: int | None) -> None:
        self.rules = Rules.of(rules)
        self.given_seed = seed
        self.keys = pictures.keys(self.rules.names)
        toolbox = game.toolbox(self.rules, **settings)
        _check_size(toolbox)
        self.history = self._new_history(timeline.values_of(toolbox))
        self.archive = Archive()

    @property
    def turn(self) -> int:
        return self.history.turn

    @property
    def values(self) -> dict[str, Any]:
        return self.history.schedule.values_in(self.turn)

    def _new_history(self, values: dict[str, Any]) -> History:
        return History(Schedule(self.rules, seed_or_new(self.given_seed), {0: values}))

    def step(self) -> None:
        self.history.go_to(self.turn + 1)

    def go_to(self, turn: Any) -> None:
        self.history.go_to(checked("turn", turn, whole(0, self.history.reached)))

    def reset(self) -> None:
        new = self._new_history(self.values)
        # After a second reset, the run that the first set aside must still be on offer.
        if self.history.reached or self.history.schedule.paint or not self.archive.runs:
            self.archive.set_aside(self.history, "after a reset")
        self.history = new

    def restore(self, number: Any = None) -> None:
        self.history = self.archive.swap(self.history, number)

    def adjust(self, values: dict[str, Any]) -> None:
        refuse_unknown(values, list(timeline.CHANGEABLE))
        changed = {}
        for name, typed in values.items():
            with ControlError.about(name):
                value = timeline.read(name, plain_number(name, typed))
            if value != self.values[name]:
                changed[name] = value
        if not changed:
            return
        with ControlError.about(list(changed)[-1]):
            _check_size(game.with_values(self.rules, self.values | changed))
            self._rewrite(self.history.schedule.with_values(self.turn, self.values | changed))

    def paint(self, name: Any, squares: Any, width: Any) -> None:
        grid = self.history.grid
        name = checked("strategy", name, choice(grid.names))
        reach = checked("width", width, whole(1, WIDEST_BRUSH)) // 2
        if not isinstance(squares, list):
            raise InputError("squares must be a list of their numbers")
        under_brush = np.zeros((grid.side, grid.side), bool)
        for square in squares:
            row, column = divmod(checked("a square", square, whole(0, len(grid) - 1)), grid.side)
            rows = slice(max(0, row - reach), row + reach + 1)
            columns = slice(max(0, column - reach), column + reach + 1)
            under_brush[rows, columns] = True
        is_another = grid.strategies != grid.names.index(name)
        painted = dict.fromkeys(np.flatnonzero(under_brush.ravel() & is_another).tolist(), name)
        if not painted:
            return
        old = self.history
        self._rewrite(old.schedule.with_paint(self.turn, painted))
        # A stroke comes in many parts, so only a turn's first paint sets the run aside.
        if old.turn == old.reached and old.turn not in old.schedule.paint:
            about = f"run {self.archive.shown.number}, painted in turn {old.turn:,}"
            self.archive.set_aside(old, about)

    def _rewrite(self, schedule: Schedule) -> None:
        """Play the present turn again by that schedule, with the same luck."""
        new = History(schedule, past=self.history)
        if self.turn < self.history.reached:
            self.archive.branch(self.history)
        self.history = new

    def scene(self) -> Scene:
        grid = self.history.grid
        toolbox = self.history.toolbox
        rules = timeline.timeline_of(toolbox).in_force(self.turn, toolbox).game.rules
        assert isinstance(rules, Rules)
        note = (
            f"In this turn's games {percent(grid.cooperation)} of moves cooperate, "
            f"for a mean payout of {grid.payouts.mean():z,.1f}. "
            f"This is run {self.archive.shown.number}, with seed {self.history.schedule.seed}."
        )
        return Scene(
            title=rules.title,
            squares=grid.strategies.reshape(grid.side, -1),
            points=self.history.points(),
            reached=self.history.reached,
            aside=self.archive.listed(),
            note=note,
            values=self.values,
            idle=sorted(self.values.keys() - timeline.in_effect(self.values).keys()),
        )

    def film(self) -> Film:
        return pictures.film_up_to(self.history.grid)

    def recipe(self) -> Recipe:
        schedule = self.history.schedule.up_to(self.turn)
        return Recipe(schedule.toolbox(), self.turn, schedule.seed)


def _check_size(toolbox: Toolbox) -> None:
    limits = toolbox.game.limits
    assert isinstance(limits, GridLimits)
    size = limits.checked_size(None)
    games = limits.games_in_round(size) * limits.rules.rounds
    check_count(games, "games in a turn", MOST_LIVE_GAMES, "the live page's limit")
