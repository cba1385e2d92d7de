"""A game of OpenSpiel move by move, in OpenSpiel's own words."""

import random
from collections.abc import Callable
from typing import Any

#: Gives the move that a genome makes in a state.
Mover = Callable[[Any, Any], int]


def frames(game: Any, mover: Mover, *genomes: Any) -> list[str]:
    """Chance is drawn as `Playouts` draws it, so one seed gives both the same game."""
    state = game.new_initial_state()
    told = []
    had_chance = False
    while not state.is_terminal():
        player = state.current_player()
        if state.is_chance_node():
            moves, chances = zip(*state.chance_outcomes())
            (move,) = random.choices(moves, chances)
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
