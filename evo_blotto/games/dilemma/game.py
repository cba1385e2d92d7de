"""This is the dilemma as the engine sees it, and its toolbox, for a grid or for bred machines."""

import dataclasses
from typing import Any

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.payoffs import Payoffs, Totals, summed
from evo_blotto.core.pieces import Method
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.menu import Defaults
from evo_blotto.games.dilemma import genome, kernel, menu
from evo_blotto.games.dilemma.field import Field
from evo_blotto.games.dilemma.grid import timeline
from evo_blotto.games.dilemma.grid.timeline import CHANGES, Change, Timeline, Values
from evo_blotto.games.dilemma.limits import USUAL_SIDE, GridLimits, MachineLimits
from evo_blotto.games.dilemma.machines.view import FieldView, MachinesView
from evo_blotto.games.dilemma.pictures import GridView
from evo_blotto.games.dilemma.rules import MatchRules, Rules, changed_rules, refuse_grid_rules
from evo_blotto.numerics.arrays import Array, Lineups, Pairs
from evo_blotto.settings import InputError

NOWAK_MAY_MENU = dataclasses.replace(
    menu.MENU, defaults=(*menu.MENU.defaults, Defaults(matcher="all-neighbors", self_play=True))
)


class Dilemma(Game):
    """Both players can gain, so it has none of the abilities of a zero-sum game."""

    name = "dilemma"
    rules: Rules

    def __init__(self, rules: Rules, states: int = 1, field: Field | None = None) -> None:
        super().__init__(rules)
        self.states = states
        self.field = field
        genes = np.arange(1 + 3 * states)
        #: How many values each gene can take: a move has two, and any other gene is a state.
        self.choices = np.where(genes % 3 == 1, 2, states).tolist()
        self.view = FieldView(rules, states, field) if field else MachinesView(rules, states)
        self.spans = [sum(count - 1 for count in self.choices)]
        self.limits = MachineLimits(rules, len(genes), field)
        self.payoffs = Payouts(self)
        self.payoffs.unit = rules.unit * rules.games

    def random_genome(self, side: int) -> Genome:
        return np.random.randint(self.choices).tolist()

    def repair(self, individual: Individual) -> None:
        if len(individual) != len(self.choices):
            raise ValueError(
                f"a machine of {self.states} states has {len(self.choices)} genes, "
                f"not {len(individual)}"
            )
        individual[:] = [round(gene) % count for gene, count in zip(individual, self.choices)]

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Return each player's score in the whole match."""
        payouts, _ = self.payouts(groups[0], groups[1], lineups, seed)
        return payouts / self.rules.unit

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Return each player's payout per game."""
        payouts, played = self.payouts(first, second, pairs, seed)
        return payouts / self.payoffs.unit, played

    def payouts(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Return each player's payout over the whole match, in `Rules.unit`s."""
        ours = kernel.machines(first)
        theirs = kernel.machines(second)
        lengths = self.lengths(pairs.shape[1], seed)
        results = kernel.matches(
            self.rules, ours, theirs, pairs[0], pairs[1], seed, lengths=lengths
        )
        return results[:, : kernel.DEFECTIONS], int(lengths.sum())

    def lengths(self, matches: int, seed: int) -> Array:
        """Return the number of games in each match."""
        if isinstance(self.rules, MatchRules) and self.rules.end_chance:
            rng = np.random.default_rng(seed)
            return self.rules.games - 1 + rng.geometric(self.rules.end_chance, matches)
        return np.full(matches, self.rules.games)


class Payouts(Payoffs):
    def round_robin(self, first: Array, second: Array | None, seed: int) -> Totals:
        return summed(self.game.payouts, first, second, seed)


class Lattice(Dilemma):
    """This is the same game among a few given machines, on a grid."""

    limits: GridLimits

    def __init__(self, rules: Rules, limits: GridLimits, changes: list[Change]) -> None:
        super().__init__(rules, states=max(len(genome.states(each)) for each in rules.genomes))
        self.view = GridView(rules, changes)
        self.limits = limits
        self.timeline = Timeline()

    def usual_turn(self, size: int) -> dict[str, Any]:
        """Return the fields that the settings give a grid of that size, which checkpoints omit."""
        games = self.limits.games_in_round(size) * self.rules.rounds // size
        return {"games": games, "lowest_payoff": min(self.rules.payoffs)}


def toolbox(rules: Rules | None = None, changes: Any = None, **settings: Any) -> Toolbox:
    """Return a DEAP toolbox for these rules, ready for `evolve`.

    Args:
        rules: The game's `Rules`. Without them, the defaults hold.
        changes: What is set and painted in later turns, as `grid/timeline.py` describes.
        **settings: The command line's options with underscores, such as `learner="overall"`.
    """
    rules = rules or Rules()
    if settings.get("against") is not None and settings.get("evaluation") is None:
        settings["evaluation"] = menu.FIELD.name
    if settings.get("against") is None and settings.get("evaluation") == menu.FIELD.name:
        settings["against"] = menu.AGAINST.default  # So that its own defaults hold.
    method = choose(NOWAK_MAY_MENU if rules.preset == "nowak-may" else menu.MENU, settings)
    if changes:
        method.given[CHANGES.name] = changes
    if method.evaluation.population == menu.GRID:
        return _for_a_grid(rules, method)

    if rules.preset == "nowak-may":
        raise InputError("preset nowak-may is a lattice, and bred machines have no grid")
    refuse_grid_rules(rules, "bred machines have no grid")
    return assemble(Dilemma(rules, method.read(menu.STATES), _field(method)), method)


def with_values(rules: Rules, values: Values, changes: Any = None) -> Toolbox:
    """Return a grid's toolbox, from a value for everything that can change."""
    settings = timeline.in_effect(values)
    own_rules = {name: settings.pop(name, None) for name in timeline.RULES}
    return toolbox(dataclasses.replace(rules, **own_rules), changes, **settings)


def _field(method: Method) -> Field | None:
    if method.evaluation is not menu.FIELD:
        return None
    held_out = method.read(menu.HELD_OUT) if menu.HELD_OUT.name in method.given else None
    return Field.of(method.read(menu.AGAINST), held_out, method.read(menu.RELATIVES))


def _for_a_grid(rules: Rules, method: Method) -> Toolbox:
    matcher = method.values["matcher"]
    if matcher in menu.ONCE_EACH and "games" in changed_rules(rules):
        raise InputError(
            f"games would have no effect: matcher {matcher} plays each opponent once. "
            "Use rounds for more"
        )
    changes = method.read(CHANGES) if CHANGES.name in method.given else []
    if changes:  # Squares are painted by their numbers, which hold for one side only.
        rules = dataclasses.replace(rules, side=rules.side or USUAL_SIDE)
    game = Lattice(rules, GridLimits(rules, method), changes)
    first = assemble(game, method)
    if changes:
        game.timeline = _timeline(rules, timeline.values_of(first), changes)
    return first


def _timeline(rules: Rules, values: Values, changes: list[Change]) -> Timeline:
    made = Timeline()
    for change in changes:
        turn = change["turn"]
        if "set" in change:
            values = values | change["set"]
            for name in sorted(change["set"].keys() - timeline.in_effect(values).keys()):
                raise InputError(f"changes: {name} would have no effect in turn {turn:,}")
            later = with_values(rules, values)
            later.game.limits.checked_size(None)
            made.toolboxes[turn] = later
        for name, squares in change.get("paint", {}).items():
            if name not in rules.names or max(squares, default=0) >= (rules.side or 0) ** 2:
                raise InputError(
                    f"changes: turn {turn:,} paints a strategy or a square that the grid lacks"
                )
            made.paint.setdefault(turn, {})[rules.names.index(name)] = squares
    return made
