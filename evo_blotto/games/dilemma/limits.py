"""How large a grid or a round robin of machines may be."""

import math
from dataclasses import dataclass

from evo_blotto.core.limits import Extent, Limits
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.grid import torus
from evo_blotto.games.dilemma.grid.turn import MOST_MEMORIES, cast
from evo_blotto.games.dilemma.rules import MOST_SIDE, Rules
from evo_blotto.settings import InputError

USUAL_SIDE = 40
#: The most games in a round, whose opponents are all drawn at once, and in a turn.
MOST_IN_ROUND = 100_000_000
MOST_IN_TURN = 1_000_000_000
#: The most games in a generation of machines, which is about a minute's worth.
MOST_GAMES = 10**10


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


@dataclass
class GridLimits(Limits):
    rules: Rules
    matcher: str
    #: None where neither the matcher nor the learner looks at a neighbourhood.
    radius: int | None
    bias: float
    self_play: bool
    updates: int
    memory_check: bool
    has_changes: bool

    def checked_size(self, size: int | None) -> int:
        """The number of players, if such a grid can play a turn."""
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
        in_turn = in_round * self.rules.rounds
        if in_round > MOST_IN_ROUND:
            raise InputError(
                f"that makes {in_round:,} games in a round, and the limit is {MOST_IN_ROUND:,}"
            )
        if in_turn > MOST_IN_TURN:
            raise InputError(
                f"that makes {in_turn:,} games in a turn, and the limit is {MOST_IN_TURN:,}"
            )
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
        forgetful = cast(self.rules).forgetful
        if not self.memory_check or run.begun or "match" in run.replaced or forgetful.all():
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
