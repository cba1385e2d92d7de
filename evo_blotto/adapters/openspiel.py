"""OpenSpiel's games are evolved with a population for each player."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyspiel

from evo_blotto.adapters.game_tree import NO_STATE, GameTree, InformationStates
from evo_blotto.adapters.individuals import (
    champion_of,
    check_size,
    hidden_layers,
    lacks_the_game,
    owner_of_play,
    toolbox_of_tables,
    toolbox_of_weights,
)
from evo_blotto.adapters.playouts import Playouts, frames
from evo_blotto.adapters.tables import table_toolbox
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games import own
from evo_blotto.games.own.from_deap import from_deap
from evo_blotto.games.own.play import batched
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError, checked, choice, whole

GameType = pyspiel.GameType
MOST_WEIGHTS = 100_000
#: The games in a pairing of networks, where there is chance.
LUCK = 10


def toolbox(
    game: Any, policy: str = "table", hidden: int | Sequence[int] = 16, **settings: Any
) -> Toolbox:
    """Return a toolbox with a population for each player.

    Args:
        game: A `pyspiel.Game`, or its name with any parameters, as in "kuhn_poker(players=3)".
        policy: A "table" has a gene for each information state, and its payoffs are exact.
            A "network" plays single games.
        hidden: A network's hidden neurons, or a list with those of each layer.
        **settings: The method's settings, such as algorithm="fictitious-play", and for networks
            `luck`, the games in a pairing.
    """
    policy = checked("policy", policy, choice(["table", "network"]))
    layers = hidden_layers(hidden)
    game = _loaded(game)
    if policy == "table":
        tree = GameTree(
            game, offset=game.utility_sum() / 2 if _is_constant_sum_of_two(game) else 0.0
        )
        made = _with_tables(game, tree, settings)
        made.register("show", frames, game, partial(_by_table, tree))
    else:
        playouts = Playouts(game, layers)
        made = _with_networks(game, playouts, settings)
        made.register("show", frames, game, partial(_by_network, playouts))
    return made


def _by_table(tree: GameTree, table: Any, state: Any) -> int:
    moves = tree.players[state.current_player()].moves
    key = state.information_state_string()
    gene = list(moves).index(key)
    return moves[key][table[gene]]


def _by_network(playouts: Playouts, weights: Any, state: Any) -> int:
    return playouts.network.move(np.array(weights), state)


def _with_tables(game: Any, tree: GameTree, settings: dict[str, Any]) -> Toolbox:
    if _is_constant_sum_of_two(game):
        return table_toolbox(tree, _stakes(game), _name(game), **settings)
    plain = toolbox_of_tables([each.counts.tolist() for each in tree.players])
    plain.register("play", batched(tree.returns_by_player))
    plain.seats = tuple(range(game.num_players()))
    return from_deap(plain, name=_name(game), **settings)


def _with_networks(game: Any, playouts: Playouts, settings: dict[str, Any]) -> Toolbox:
    check_size(playouts.network.policy, MOST_WEIGHTS, _name(game))
    genes = playouts.network.policy.genes
    has_chance = game.get_type().chance_mode != GameType.ChanceMode.DETERMINISTIC
    luck = settings.pop("luck", LUCK if has_chance else 0)
    if _is_constant_sum_of_two(game):
        weights = ((-1.0, 1.0),) * genes
        rules = own.Rules(weights, weights, stakes=_stakes(game), luck=luck, name=_name(game))
        return own.toolbox(rules, playouts.play, **settings)
    plain = toolbox_of_weights([genes] * game.num_players())
    plain.register("play", playouts.returns)
    plain.seats = tuple(range(game.num_players()))
    return from_deap(plain, name=_name(game), luck=luck, **settings)


def tabular_policy(game: Any, run: Run) -> Any:
    """Return the result of a run with tables, as OpenSpiel's TabularPolicy.

    Args:
        game: The run's game, as it was given to `toolbox`. With simultaneous moves, the policy is
            for `pyspiel.convert_to_turn_based(game)`.
        run: The run.
    """
    from open_spiel.python.policy import TabularPolicy

    game = _loaded(game)
    tree = GameTree(game)
    policy = TabularPolicy(game)
    for states, mixture in zip(tree.players, _tables_of(run, tree)):
        plan = states.mean_plan(mixture)
        for first, (state, moves) in zip(states.firsts, states.moves.items()):
            # By Kuhn's theorem, only the tables whose own moves lead here count.
            chances = plan[first : first + len(moves)]
            if state != NO_STATE and chances.any():
                policy.policy_for_key(state)[moves] = chances / chances.sum()
    return policy


def nash_conv(run: Run) -> float:
    """Return what the players of a run's result gain by their best replies, summed over them.

    It is exact, and equals OpenSpiel's `nash_conv` of `tabular_policy`.

    Args:
        run: A run with tables. For networks only a bound is known: see `run.findings()`.
    """
    owner = owner_of_play(run)
    if isinstance(owner, GameTree):
        return sum(owner.gains(_tables_of(run, owner)))
    # The folder of a zero-sum game of two has its best replies' payoffs.
    exploits = [audit.of_result for audit in run.audits if audit.of_result]
    if exploits and all(exploit.exact for exploit in exploits):
        return sum(exploit.payoff for exploit in exploits) * run.setup["rules"]["stakes"]
    if exploits or isinstance(owner, Playouts):
        raise InputError(
            "only a lower bound is known of what beats a network, and run.findings() has it"
        )
    raise lacks_the_game(run, "an OpenSpiel game")


def exploitability(run: Run) -> float:
    """Return `nash_conv` over the number of players, as OpenSpiel does in a constant-sum game."""
    return nash_conv(run) / run.sides


def champion_policy(run: Run, player: int = 0) -> Callable[[Any], int]:
    """Return a player's last champion, as a function from a state where it is to move to its move.

    Where the result is a mixture, the champion is only a part of it. `tabular_policy` has all.

    Args:
        run: A run of a toolbox from this adapter.
        player: The player, counted from 0.
    """
    owner = owner_of_play(run)
    if not isinstance(owner, GameTree | Playouts):
        raise lacks_the_game(run, "an OpenSpiel game")
    player = checked("player", player, whole(0, run.sides - 1))
    genome = champion_of(run, player)
    if isinstance(owner, Playouts):
        return partial(_in_turn, player, partial(owner.network.move, np.array(genome)))
    states = owner.players[player].moves.items()
    moves = {state: legal[place] for (state, legal), place in zip(states, genome)}
    return partial(_in_turn, player, partial(_look_up, moves))


def _in_turn(player: int, move: Callable[[Any], int], state: Any) -> int:
    if state.is_simultaneous_node():
        raise InputError("give a state of pyspiel.convert_to_turn_based(game)")
    if state.current_player() != player:
        raise InputError(f"this is the policy of player {player}, who is not to move here")
    return move(state)


def _look_up(moves: dict[str, int], state: Any) -> int:
    return moves[state.information_state_string()]


def _tables_of(run: Run, tree: GameTree) -> list[Mixture]:
    """Return each player's result."""
    mixtures = []
    for side in range(run.sides):
        genomes, probabilities = run.result(side).mixture
        mixtures.append(Mixture(np.asarray(genomes), probabilities))
    tables = [mixture.genomes for mixture in mixtures]
    if len(tables) != len(tree.players) or not all(
        map(InformationStates.fit, tree.players, tables)
    ):
        raise InputError("this run doesn't have table policies for that game")
    return mixtures


def _loaded(game: Any) -> Any:
    """Return the game in a form in which one player moves at a time."""
    if isinstance(game, str):
        game = _by_name(game)
    if not isinstance(game, pyspiel.Game):
        raise InputError(f"the game must be a pyspiel.Game or its name, not {game!r}")
    kind = game.get_type()
    if kind.dynamics == GameType.Dynamics.MEAN_FIELD:
        raise InputError(f"{kind.short_name} is a mean-field game, which has no matches to play")
    if game.num_players() < 2:
        raise InputError(f"{kind.short_name} has one player, and coevolution needs two or more")
    if kind.chance_mode == GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise InputError(f"{kind.short_name} draws its own luck, so a run couldn't be repeated")
    if kind.dynamics == GameType.Dynamics.SIMULTANEOUS:
        return pyspiel.convert_to_turn_based(game)
    return game


def _by_name(name: str) -> Any:
    if name.partition("(")[0] not in pyspiel.registered_names():
        raise InputError(f"OpenSpiel has no game {name}")
    try:
        return pyspiel.load_game(name)
    except (RuntimeError, ValueError, IndexError) as error:  # As OpenSpiel's C++ errors arrive.
        raise InputError(f"OpenSpiel can't make {name}: {error}") from None


def _is_constant_sum_of_two(game: Any) -> bool:
    """Tell whether there are two players, and one's gain is the other's loss."""
    constant_sums = (GameType.Utility.ZERO_SUM, GameType.Utility.CONSTANT_SUM)
    return game.num_players() == 2 and game.get_type().utility in constant_sums


def _stakes(game: Any) -> float:
    return (game.max_utility() - game.min_utility()) / 2 or 1


def _name(game: Any) -> str:
    return game.get_type().long_name
