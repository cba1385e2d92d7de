"""These limits say how large a grid or a round robin of machines may be."""

import math
from typing import Any

from evo_blotto.core.limits import Extent, Limits
from evo_blotto.core.pieces import Method
from evo_blotto.games.dilemma import menu
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.grid import torus
from evo_blotto.games.dilemma.grid.timeline import CHANGES
from evo_blotto.games.dilemma.grid.turn import MOST_MEMORIES, kernel_rules
from evo_blotto.games.dilemma.rules import MOST_SIDE, Rules
from evo_blotto.settings import InputError, Setting

USUAL_SIDE = 40
#: The most games in a round, whose opponents are all drawn at once, and in a turn.
MOST_IN_ROUND = 100_000_000
MOST_IN_TURN = 1_000_000_000
#: The most games in a generation of machines, which is about a minute's worth.
MOST_GAMES = 10**10


def check_count(count: float, what: str, limit: int, whose: str = "the limit") -> None:
    if count > limit:
        raise InputError(f"that makes {count:,.0f} {what}, and {whose} is {limit:,}")


class MachineLimits(Limits):
    def __init__(self, rules: Rules, genes: int, field: Field | None) -> None:
        super().__init__(genes)
        self.rules = rules
        self.field = field

    def checked_size(self, size: int | None) -> int:
        size = super().checked_size(size)
        matches = size * len(self.field.everyone) if self.field else math.comb(size, 2)
        games = matches * self.rules.games
        if games > MOST_GAMES:
            raise InputError(
                f"that makes {games:,} games in a generation, and the limit is {MOST_GAMES:,}. "
                "Lower size or games"
            )
        return size


class GridLimits(Limits):
    """The built-in matcher and learner decide which sizes fit, even beside a user's own."""

    def __init__(self, rules: Rules, method: Method) -> None:
        def if_used(setting: Setting, otherwise: Any) -> Any:
            return method.read(setting) if setting.name in method.values else otherwise

        self.rules = rules
        method.read(menu.LEARNER.setting)
        self.matcher = method.read(menu.MATCHER.setting)
        self.radius = if_used(menu.RADIUS, None)
        self.bias = if_used(menu.BIAS, 1)
        self.self_play = if_used(menu.SELF_PLAY, False)
        self.updates = if_used(menu.UPDATES, 1)
        self.memory_check = method.read(menu.MEMORY_CHECK)
        self.has_changes = CHANGES.name in method.values

    def checked_size(self, size: int | None) -> int:
        """Return the number of players, if such a grid can play a turn."""
        if self.rules.side:
            side = self.rules.side
        elif size:
            side = math.isqrt(size)
        else:
            side = USUAL_SIDE
        if size and size != side**2:
            raise InputError(self._why_not(size, side))
        if self.radius:
            torus.check(side, self.radius, self.bias)
        if self.updates > side**2:
            raise InputError(
                f"updates is {self.updates:,}, and the grid has only {side**2:,} players"
            )

        in_round = self.games_in_round(side**2)
        check_count(in_round, "games in a round", MOST_IN_ROUND)
        check_count(in_round * self.rules.rounds, "games in a turn", MOST_IN_TURN)
        return side**2

    def _why_not(self, size: int, side: int) -> str:
        if self.rules.side:
            return (
                f"size is {size:,}, but a grid of side {side} has {side**2:,} players. "
                "Give only one"
            )
        near = " or ".join(f"{each**2:,}" for each in (side, side + 1) if 2 <= each <= MOST_SIDE)
        return (
            f"size counts the players on a square grid, so it can't be {size:,}. "
            f"Try {near}, or --side"
        )

    @property
    def neighbors(self) -> int:
        width = 2 * (self.radius or 1) + 1
        return width**2 if self.self_play else width**2 - 1

    def games_in_round(self, size: int) -> int:
        if self.matcher == "all-neighbors":
            return size * self.neighbors
        if self.matcher == "everyone":
            return size * (size - 1)
        return size * self.rules.games

    def check_length(self, run: Extent) -> None:
        """Refuse a new run that would not fit if each player remembered all whom it meets."""
        if self.has_changes and {"match", "learn", "breed"}.intersection(run.replaced):
            raise InputError("changes go only with the built-in matchers and learners")
        memoryless = kernel_rules(self.rules).memoryless
        if not self.memory_check or run.begun or "match" in run.replaced or memoryless.all():
            return
        in_turn = self.games_in_round(run.size) * self.rules.rounds
        planned = in_turn * (run.generations + 1)
        affordable = (run.budget or math.inf) + in_turn
        games = min(planned, affordable)
        # The share of games that are against a non-neighbour.
        strangers = {"neighborhood": 1 - self.bias, "all-neighbors": 0}.get(self.matcher, 1)
        of_neighbors = run.size * self.neighbors
        memories = min(run.size**2, 2 * games, of_neighbors + 2 * games * strangers)
        if memories <= MOST_MEMORIES:
            return
        by_strangers = (MOST_MEMORIES - of_neighbors) / strangers if strangers else 0
        safe_memories = max(MOST_MEMORIES, by_strangers)
        safe_turns = max(0, int(safe_memories // (2 * in_turn)) - 1)
        raise InputError(
            f"in {run.generations:,} turns these players could come to remember {memories:,.0f} "
            f"opponents, and the limit is {MOST_MEMORIES:,}, or about 2.5 GB of memory. "
            f"The most turns that are sure to fit: {safe_turns:,}. "
            "Most runs need far less: to try this one, leave out the memory check"
        )
