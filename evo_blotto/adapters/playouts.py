"""An OpenSpiel game is played here move by move, by networks or for a replay."""

import pickle
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from evo_blotto.adapters.individuals import NetworkPolicy, best_legal
from evo_blotto.core.individual import Genome
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class StateNetwork:
    """This network is shown a state of the game."""

    def __init__(self, game: Any, hidden: list[int]) -> None:
        kind = game.get_type()
        #: An information state also holds what the player has seen before.
        self.remembers = kind.provides_information_state_tensor
        if self.remembers:
            inputs = game.information_state_tensor_size()
        elif kind.provides_observation_tensor:
            inputs = game.observation_tensor_size()
        else:
            raise InputError(f"{kind.long_name} gives a network nothing to observe")
        self.policy = NetworkPolicy(inputs, hidden, game.num_distinct_actions())

    def move(self, weights: Array, state: Any) -> int:
        seen = state.information_state_tensor() if self.remembers else state.observation_tensor()
        preferences = self.policy.preferences(weights, np.array(seen))
        return best_legal(preferences, state.legal_actions_mask())


class Playouts:
    def __init__(self, game: Any, hidden: list[int]) -> None:
        self.game = game
        self.network = StateNetwork(game, hidden)

    def __getstate__(self) -> dict[str, Any]:
        """OpenSpiel pickles a game as its name, and one that was built in Python has none."""
        try:
            pickle.loads(pickle.dumps(self.game))
        except pyspiel.SpielError:
            raise InputError(
                f"OpenSpiel can't pickle its {self.game.get_type().long_name}, "
                'which networks need and policy="table" does not'
            ) from None
        return vars(self)

    def returns(self, *genomes: Genome) -> tuple[float, ...]:
        """Return what each player earns in one game."""
        weights = list(map(np.array, genomes))
        state = self.game.new_initial_state()
        while not state.is_terminal():
            if state.is_chance_node():
                move = _chance_move(state)
            else:
                move = self.network.move(weights[state.current_player()], state)
            state.apply_action(move)
        return tuple(state.returns())

    def play(self, first: Genome, second: Genome) -> float:
        """Return the first player's return, also where the two sum to a constant other than 0."""
        ours, theirs = self.returns(first, second)
        return (ours - theirs) / 2


def _chance_move(state: Any) -> int:
    moves, chances = zip(*state.chance_outcomes())
    return random.choices(moves, chances)[0]


def frames(game: Any, mover: Callable[[Any, Any], int], *genomes: Any) -> list[str]:
    """Tell a game in OpenSpiel's words. One seed gives it the same chance moves as `Playouts`."""
    state = game.new_initial_state()
    told = []
    had_chance = False
    while not state.is_terminal():
        player = state.current_player()
        if state.is_chance_node():
            move = _chance_move(state)
            who = "Chance"
            had_chance = True
        else:
            move = mover(genomes[player], state)
            who = f"Player {player}"
        words = state.action_to_string(player, move)
        state.apply_action(move)
        told.append(f"{who}: {words}\n{state}".rstrip())
    returns = ", ".join(f"{earned:zg}" for earned in state.returns())
    last = told.pop() if told else str(state)
    ending = "Returns in this one draw of chance" if had_chance else "Returns"
    return [*told, f"{last}\n{ending}: {returns}"]
