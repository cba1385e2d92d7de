"""Two-player zero-sum OpenSpiel games."""

import random
from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyspiel

from evo_blotto.adapters.policies import NetworkPolicy, best_legal
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games import own
from evo_blotto.games.own.measuring import OwnMeasuring
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError, checked, choice, whole

#: A table policy needs the whole game tree, which may have this many nodes.
MOST_NODES = 600_000


def toolbox(game: Any, policy: str = "table", hidden: int = 16, **settings: Any) -> Toolbox:
    """A population for each player. `game` is OpenSpiel's, or its name.

    A table has a gene for each information state, and its payoffs are exact. A network plays single
    games, so it also takes `luck`. Other keywords are the options, such as algorithm="nash-memory".
    """
    game = _loaded(game)
    name = game.get_type().long_name
    stakes = (game.max_utility() - game.min_utility()) / 2
    if checked("policy", policy, choice(["table", "network"])) == "table":
        tree = GameTree(game)
        first, second = ([(0, len(moves) - 1) for moves in each.values()] for each in tree.states)
        rules = own.Rules(first, second, stakes=stakes, name=name)  # type: ignore[arg-type]
        made = own.toolbox(rules, tree.play, **settings)
        assert isinstance(made.game.measuring, OwnMeasuring)
        made.game.measuring.solver = partial(tree.best_reply, stakes)
        return made

    playouts = Playouts(game, checked("hidden", hidden, whole(1, 1000)))
    weights = ((-1.0, 1.0),) * playouts.network.genes
    has_chance = game.get_type().chance_mode != pyspiel.GameType.ChanceMode.DETERMINISTIC
    luck = settings.pop("luck", 10 if has_chance else 0)
    rules = own.Rules(weights, weights, stakes=stakes, luck=luck, name=name)
    return own.toolbox(rules, playouts.play, **settings)


def tabular_policy(game: Any, run: Run) -> Any:
    """The result of a run with table policies, as OpenSpiel's TabularPolicy."""
    from open_spiel.python.policy import TabularPolicy

    game = _loaded(game)
    tree = GameTree(game)
    policy = TabularPolicy(game)
    for player, states in enumerate(tree.states):
        genomes, probabilities = run.found(player).mixture
        if genomes.shape[1] != len(states):
            raise InputError("this run doesn't have table policies for that game")
        for gene, (state, moves) in enumerate(states.items()):
            # By Kuhn's theorem, only the strategies whose own moves lead here count.
            reaching = probabilities.copy()
            for earlier_gene, choice_made in tree.paths[player][gene]:
                reaching *= genomes[:, earlier_gene] == choice_made
            if reaching.sum() > 0:
                chances = np.bincount(genomes[:, gene], reaching, len(moves))
                policy.policy_for_key(state)[moves] = chances / chances.sum()
    return policy


def exploitability(run: Run) -> float:
    """The exact exploitability of a run's result, on OpenSpiel's scale: the two players' mean.

    Args:
        run: A run with table policies. For networks only a bound is known: see `run.findings()`.
    """
    exploits = [audit.of_result for audit in run.audits if audit.of_result]
    if not exploits:
        raise InputError("exploitability is not measured with effort=0")
    if not all(exploit.exact for exploit in exploits):
        raise InputError(
            "only a lower bound is known of this run's exploitability, and run.findings() has it"
        )
    return sum(exploit.payoff for exploit in exploits) / 2 * run.setup["rules"]["stakes"]


def _loaded(game: Any) -> Any:
    if isinstance(game, str):
        if game.partition("(")[0] not in pyspiel.registered_names():
            raise InputError(f"OpenSpiel has no game {game}")
        game = pyspiel.load_game(game)
    kind = game.get_type()
    if game.num_players() != 2:
        raise InputError(f"the game must have two players, and has {game.num_players()}")
    if kind.utility not in (
        pyspiel.GameType.Utility.ZERO_SUM,
        pyspiel.GameType.Utility.CONSTANT_SUM,
    ):
        raise InputError(f"{kind.short_name} is not zero-sum")
    if kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS:
        return pyspiel.convert_to_turn_based(game)
    return game


def _lead(state: Any) -> float:
    """The first player's return, also where the returns sum to a constant other than 0."""
    first, second = state.returns()
    return (first - second) / 2


class Node(NamedTuple):
    #: Who moves here, and by which gene. None where chance does.
    player: int | None
    gene: int
    #: Nodes, or the payoff where the game ends.
    children: list[Any]
    chances: list[float]


class GameTree:
    def __init__(self, game: Any) -> None:
        if not game.get_type().provides_information_state_string:
            raise InputError('this game has no information states to list. Use policy="network"')
        #: For each player, the legal moves in each information state. Their order is the genes'.
        self.states: list[dict[str, list[int]]] = [{}, {}]
        #: For each player and gene, that player's own earlier genes and choices on the way there.
        self.paths: list[list[tuple[tuple[int, int], ...]]] = [[], []]
        self._genes: list[dict[str, int]] = [{}, {}]
        self._nodes = 0
        self.root = self._grown(game.new_initial_state(), [(), ()])

    def _grown(self, state: Any, paths: list[Any]) -> Node | float:
        self._nodes += 1
        if self._nodes > MOST_NODES or len(state.history()) > 200:
            raise InputError('this game is too large for a table. Use policy="network"')
        if state.is_terminal():
            return _lead(state)
        if state.is_chance_node():
            moves, chances = zip(*state.chance_outcomes())
            children = [self._grown(state.child(move), paths) for move in moves]
            return Node(None, 0, children, list(chances))

        player = state.current_player()
        key = state.information_state_string()
        if key not in self.states[player]:
            self._genes[player][key] = len(self.states[player])
            self.states[player][key] = state.legal_actions()
            self.paths[player].append(paths[player])
        gene = self._genes[player][key]
        if self.paths[player][gene] != paths[player]:
            raise InputError(
                "a player of this game forgets its own moves, so a mixture of tables is no policy. "
                'Use policy="network", or a form of the game with perfect recall'
            )
        children = []
        for place, move in enumerate(self.states[player][key]):
            onward = list(paths)
            onward[player] += ((gene, place),)
            children.append(self._grown(state.child(move), onward))
        return Node(player, gene, children, [])

    def play(self, first: Genome, second: Genome) -> float:
        """The expected payoff. A gene is the place of a move among the legal ones."""
        return _expected(self.root, (first, second))

    def best_reply(self, stakes: float, player: int, theirs: Mixture) -> tuple[Genome, float]:
        """That player's best table against a mixture, and its payoff as a share of the stakes."""
        # What each sequence of the player's own moves earns at the ends that it alone leads to.
        earned: dict[tuple[int, int] | None, float] = defaultdict(float)

        def visit(node: Node | float, reach: Array, last: tuple[int, int] | None) -> None:
            """`reach` has, for each of their tables, the chance that it and luck lead here."""
            if not isinstance(node, Node):
                earned[last] += float(reach.sum()) * (-node if player else node)
                return
            for place, child in enumerate(node.children):
                if node.player is None:
                    visit(child, reach * node.chances[place], last)
                elif node.player == player:
                    visit(child, reach, (node.gene, place))
                elif (onward := reach * (theirs.genomes[:, node.gene] == place)).any():
                    visit(child, onward, last)

        visit(self.root, theirs.probabilities, None)
        # A state's gene comes after those on the way to it, so the choices are made from the end.
        genome = [0] * len(self.states[player])
        for gene, moves in reversed(list(enumerate(self.states[player].values()))):
            worths = [earned[gene, place] for place in range(len(moves))]
            genome[gene] = int(np.argmax(worths))
            path = self.paths[player][gene]
            earned[path[-1] if path else None] += max(worths)
        return genome, earned[None] / stakes


def _expected(node: Node | float, genomes: tuple[Genome, Genome]) -> float:
    if not isinstance(node, Node):
        return node
    if node.player is not None:
        return _expected(node.children[genomes[node.player][node.gene]], genomes)
    outcomes = zip(node.chances, node.children)
    return sum(chance * _expected(child, genomes) for chance, child in outcomes)


class Playouts:
    def __init__(self, game: Any, hidden: int) -> None:
        kind = game.get_type()
        self.game = game
        #: An information state also holds what the player has seen before.
        self.remembers = kind.provides_information_state_tensor
        if not self.remembers and not kind.provides_observation_tensor:
            raise InputError(f"{kind.short_name} gives a network nothing to observe")
        if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
            raise InputError(f"{kind.short_name} draws its own luck, so a run couldn't be repeated")
        if self.remembers:
            inputs = game.information_state_tensor_size()
        else:
            inputs = game.observation_tensor_size()
        self.network = NetworkPolicy(inputs, hidden, game.num_distinct_actions())

    def play(self, first: Genome, second: Genome) -> float:
        weights = (np.array(first), np.array(second))
        state = self.game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                moves, chances = zip(*state.chance_outcomes())
                (move,) = random.choices(moves, chances)
            else:
                seen = (
                    state.information_state_tensor if self.remembers else state.observation_tensor
                )
                genome = weights[state.current_player()]
                preferences = self.network.preferences(genome, np.array(seen()))
                move = best_legal(preferences, state.legal_actions_mask())
            state.apply_action(move)
        return _lead(state)
