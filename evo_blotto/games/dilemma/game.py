"""The grid as the engine sees it, and the toolbox for either way of evolving."""

import math
from typing import Any

from deap.base import Toolbox

from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import Game, Genome
from evo_blotto.engine.method import assemble
from evo_blotto.games.dilemma import pictures, strategies, torus
from evo_blotto.games.dilemma.machines import Machines
from evo_blotto.games.dilemma.method import Method
from evo_blotto.games.dilemma.rules import MATCH_RULES, MOST_SIDE, Rules
from evo_blotto.games.dilemma.turn import MOST_MEMORIES, cast
from evo_blotto.settings import InputError

USUAL_SIDE = 40
#: The most games in a round, whose opponents are all drawn at once, and in a turn.
MOST_IN_ROUND, MOST_IN_TURN = 100_000_000, 1_000_000_000


class Lattice(Game):
    name = "dilemma"
    match_word, matches_word = "game", "games"
    about_fitness = "A player's payout in one turn: the best player's, and the mean."
    curves = (("cooperation", "Cooperation"), ("mean", "Mean payout"))
    rules: Rules

    def __init__(self, rules: Rules, method: Method) -> None:
        self.rules, self.method = rules, method

    def describe(self) -> str:
        return f"The prisoner's dilemma on a torus, among {', '.join(self.rules.names)}. {self.rules}"

    def show(self, genome: Genome, side: int) -> str:
        return dict(zip(self.rules.genomes, self.rules.names)).get(tuple(genome)) or strategies.show(genome)

    def explain(self, genome: Genome, side: int) -> str:
        return "That is the strategy of the best-paid player, which need not be the commonest."

    def sized(self, size: int | None) -> int:
        """The number of players, if such a grid can play a turn."""
        side = self.rules.side or (math.isqrt(size) if size else USUAL_SIDE)
        if size and self.rules.side and size != side**2:
            raise InputError(f"size is {size:,}, but a grid of side {side} has {side**2:,} players. Give only one")
        if size and size != side**2:
            near = " or ".join(f"{each**2:,}" for each in (side, side + 1) if 2 <= each <= MOST_SIDE)
            raise InputError(
                f"size counts the players on a square grid, so it can't be {size:,}. Try {near}, or --side"
            )
        if "radius" not in self.method.idle():
            torus.check(side, self.method.radius, self.method.bias if self.method.matcher == "neighborhood" else 1)
        games = self.games_in_round(side**2)
        for count, most, span in ((games, MOST_IN_ROUND, "round"), (games * self.rules.rounds, MOST_IN_TURN, "turn")):
            if count > most:
                raise InputError(f"that makes {count:,} games in a {span}, and the limit is {most:,}")
        return side**2

    @property
    def neighbors(self) -> int:
        return (2 * self.method.radius + 1) ** 2 - 1 + self.method.self_play

    def games_in_round(self, size: int) -> int:
        return size * (self.neighbors if self.method.matcher == "all-neighbors" else self.rules.games)

    def afford(self, toolbox: Toolbox, begun: bool, size: int, generations: int, budget: int | None) -> None:
        """Refuse a new run whose players could come to remember more than fits, were each to remember all it meets."""
        if begun or not self.method.memory_check or toolbox.match is not toolbox.assembled["match"]:
            return
        turn = self.games_in_round(size) * self.rules.rounds
        games = min(turn * (generations + 1), (budget or math.inf) + turn)
        far = {"neighborhood": 1 - self.method.bias, "random": 1, "all-neighbors": 0}[self.method.matcher]
        memories = min(size * size, 2 * games, size * self.neighbors + 2 * games * far)
        if memories > MOST_MEMORIES and not cast(self.rules)[2].all():
            by_strangers = (MOST_MEMORIES - size * self.neighbors) / far if far else 0
            safe = max(0, int(max(MOST_MEMORIES, by_strangers) // (2 * turn)) - 1)
            raise InputError(
                f"in {generations:,} turns these players could come to remember {memories:,.0f} opponents, and the "
                f"limit is {MOST_MEMORIES:,}, or about 2.5 GB of memory. "
                f"The most turns that are sure to fit: {safe:,}. "
                "Most runs need far less: to try this one, leave out the memory check"
            )

    def verdict(self, chronicle: Chronicle, side: int) -> list[str]:
        return [pictures.shares_in_words(chronicle), pictures.cooperation_in_words(chronicle)]

    def opening(self, chronicle: Chronicle) -> list[Block]:
        blocks = (pictures.film, pictures.shares, pictures.cooperation, pictures.payouts)
        return [block(chronicle) for block in blocks]


def preset_method(rules: Rules, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings, and where they leave the matcher open, the preset's."""
    if rules.preset and str(settings.get("matcher") or "all-neighbors").lower() == "all-neighbors":
        return {"matcher": "all-neighbors", "self_play": True} | {k: v for k, v in settings.items() if v is not None}
    return settings


def toolbox(rules: Rules | None = None, **settings: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the settings of `Method`, such as learner="overall"."""
    rules, usual = rules or Rules(), Rules().asdict()
    changed = [name for name, value in rules.asdict().items() if value != usual[name]]
    if str(settings.get("algorithm")).lower() == "ga":
        if idle := [name for name in changed if name not in MATCH_RULES]:
            raise InputError(f"{idle[0]} would have no effect: the GA has no grid")
        method = Method.of(settings)
        return assemble(Machines(rules, method.states), method)
    method = Method.of(preset_method(rules, settings))
    if method.matcher == "all-neighbors" and "games" in changed:
        raise InputError("games would have no effect: all-neighbors plays each neighbour once. Use rounds for more")
    return assemble(Lattice(rules, method), method)
